from lexigauge.features.registry.kinds import ModelKind

KIND = ModelKind(name="word_prior", tasks="lexigauge.features.word_prior.tasks", options=None)
