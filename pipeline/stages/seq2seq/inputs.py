"""What the generator is given, in training, in torch and in CTranslate2 alike."""

from commonwhy.pipeline.results import Query
from commonwhy.pipeline.runtime.tokens import as_plain_text, uniform_spelling
from commonwhy.pipeline.stages.seq2seq.settings import GeneratorSettings

# Beam search falls into loops on odd input.
NO_REPEAT_NGRAM = 4


def generator_input(query: Query, settings: GeneratorSettings) -> str:
    cue = "Concepts" if query.given else settings.cue
    concepts = f" {cue}: {', '.join(query.concepts)}" if query.concepts else ""
    if query.as_fact and settings.fact_instruction:
        statement = uniform_spelling(query.statement)
        return settings.fact_instruction + as_plain_text(f"{statement}.{concepts}")
    return settings.instruction + as_plain_text(query.statement + concepts)
