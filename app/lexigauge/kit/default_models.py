"""Names of pretrained models that both the settings and the code that runs them need."""

DEFAULT_NLI_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
