"""Randomly initialised encoders, small enough to train within a test."""

from collections import Counter


def save_tiny_encoder(folder, texts, model_type="bert", loader=None, **config):
    """Save an encoder and a tokenizer that knows the words and letters of `texts`; return its folder as a name."""
    import tokenizers
    import torch
    import transformers

    splitter = tokenizers.pre_tokenizers.BertPreTokenizer()
    words = Counter(word for text in texts for word, _ in splitter.pre_tokenize_str(text))
    letters = sorted({letter for word in words for letter in word})
    special = {name + "_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
    pieces = [*special.values(), *letters, *("##" + letter for letter in letters), *dict(words.most_common(2000))]
    vocabulary = {piece: index for index, piece in enumerate(dict.fromkeys(pieces))}

    backend = tokenizers.Tokenizer(tokenizers.models.WordPiece(vocabulary, unk_token="[UNK]"))
    backend.pre_tokenizer = splitter
    backend.decoder = tokenizers.decoders.WordPiece()
    backend.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, model_max_length=128, **special)
    tokenizer.save_pretrained(folder)

    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 64}
    settings = {"vocab_size": len(vocabulary), "max_position_embeddings": 130, "pad_token_id": 0, **sizes, **config}
    torch.manual_seed(0)
    model = (loader or transformers.AutoModel).from_config(transformers.AutoConfig.for_model(model_type, **settings))
    model.save_pretrained(folder)
    return str(folder)
