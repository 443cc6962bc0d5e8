"""Find a system by its name, folder or file, and read its cards. Loads no model."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from commonwhy.core.errors import UserError
from commonwhy.pipeline.cards import (
    CARD_FILE,
    STAGES,
    Card,
    SavedStage,
    Stage,
    read_card,
    weights_hash,
)
from commonwhy.pipeline.stages.chat.address import server_host
from commonwhy.pipeline.stages.chat.settings import ChatSettings
from commonwhy.pipeline.stages.conceptor_settings import AdvisedSettings
from commonwhy.pipeline.stages.function import FunctionSettings, function_stage
from commonwhy.pipeline.stages.second_opinion import OpinionSettings, first_of
from commonwhy.pipeline.system_files import read_system_file, wrong_setting
from commonwhy.pipeline.user_code import UserFunction

BUNDLED = Path(__file__).parent / "weights"
NAMED_SYSTEMS = ("best", "light", "paper-bert", "paper-kg", "paper-t5")
DEFAULT_SYSTEM = NAMED_SYSTEMS[0]
_CHAT_PREFIXES = ("hf:", "openai:")
_PROMPT_SETTINGS = {"instruction", "examples", "prompts", "fallback_prompts", "bonus", "picks"}

Stages = dict[Stage, SavedStage]


@dataclass(frozen=True)
class SystemSpec:
    name: str
    stages: Mapping[Stage, SavedStage]

    @property
    def cards(self) -> dict[Stage, Card]:
        return {stage: saved.card for stage, saved in self.stages.items()}

    def has(self, stage: Stage) -> bool:
        return stage in self.stages

    def require(self, stage: Stage) -> None:
        if not self.has(stage):
            raise UserError(f"The system {self.name} has no {stage}.")

    def saved(self, stage: Stage) -> SavedStage:
        self.require(stage)
        return self.stages[stage]

    @property
    def picks(self) -> bool:
        """Whether its generator offers candidates, and it can weigh them."""
        return _offers_candidates(self.stages) and self.has("judge")

    @property
    def falls_back(self) -> bool:
        """Whether its generator has a prompt for when no concept led to a convincing candidate."""
        return bool(getattr(self.saved("generator").card.settings, "fallback_prompts", ()))

    @property
    def asks_more_with_concepts(self) -> bool:
        """Whether its generator writes more candidates from concepts than from none."""
        asked = self.saved("generator").card.settings
        if not isinstance(asked, ChatSettings):
            return False
        return len(asked.prompts) > len(asked.prompts_without_concepts)

    @property
    def reads_concepts(self) -> bool:
        """Whether concepts reach its generator. A chat model's prompts may leave them out."""
        prompts = getattr(self.saved("generator").card.settings, "prompts", None)
        return prompts is None or any("{concept" in prompt for prompt in prompts)

    @property
    def functions(self) -> dict[Stage, UserFunction]:
        """The stages that are a user's own code."""
        return {
            stage: card.settings.function
            for stage, card in self.cards.items()
            if isinstance(card.settings, FunctionSettings)
        }

    def require_unedited(self) -> None:
        for function in self.functions.values():
            function.require_unedited()

    def needs(self, stage: Stage) -> tuple[Stage, ...]:
        """The stage, after those that it asks."""
        return (*self.saved(stage).card.settings.asks, stage)

    @property
    def writing_stages(self) -> list[Stage]:
        """Those that an explanation without a verdict needs."""
        wanted = ("conceptor", "generator", *(self.needs("judge") if self.picks else ()))
        return [stage for stage in self.stages if stage in wanted]

    @property
    def explaining_stages(self) -> list[Stage]:
        return [s for s in self.stages if s == "validator" or s in self.writing_stages]

    @property
    def sends_to(self) -> str | None:
        """The server that gets its statements, if they leave this process."""
        remote = any(card.runs_on_a_server for card in self.cards.values())
        return server_host() if remote else None

    def version(self, stages: Collection[Stage] = STAGES) -> str:
        """Each trained stage's model and weights, and each function, as a study records them."""
        trained = {
            stage: f"{saved.card.base_model}@{(saved.card.base_revision or 'local')[:12]}, "
            f"weights {weights_hash(saved.folder)}"
            for stage, saved in self.stages.items()
            if stage in stages and saved.card.weights != "none"
        }
        own = {
            stage: f"function {function.label}, SHA-256 {function.sha256}"
            for stage, function in self.functions.items()
            if stage in stages
        }
        return "; ".join(f"{stage}: {text}" for stage, text in (trained | own).items())

    def fingerprint(self, stages: Collection[Stage] = STAGES) -> str:
        """Of what those stages need to write and pick, whatever the system's name or folder."""
        cards = [first_of(saved).card for stage, saved in self.stages.items() if stage in stages]
        asked = [
            (card.model_name, card.base_revision, card.settings.model_dump(exclude_defaults=True))
            for card in cards
        ]
        return hashlib.sha256(repr((self.version(stages), asked)).encode()).hexdigest()[:16]


def find_system(name: str) -> SystemSpec:
    if name.startswith(_CHAT_PREFIXES):
        generator = _chat_generator(name, {}, Path())
        is_folder = name.startswith("hf:") and Path(generator.card.base_model).is_absolute()
        shown = f"hf:{generator.card.model_name}" if is_folder else name
        return SystemSpec(shown, {"generator": generator})
    if name in NAMED_SYSTEMS:
        return SystemSpec(name, _named(name))
    path = Path(name).expanduser().resolve()
    is_file = path.suffix.lower() == ".toml" and not path.is_dir()
    stages = _put_together(path) if is_file else _with_a_judge(_in_folder(path))
    if not stages and ".py" in name:
        raise UserError(
            f"There is no system {name!r}. To run a function, name it in a system file, as in "
            'generator = "mine.py:write".'
        )
    if not stages:
        raise UserError(
            f"There is no system {name!r}. Choose {', '.join(NAMED_SYSTEMS)}, hf:NAME, "
            "openai:MODEL, a system file, or a folder that `commonwhy train` has finished writing."
        )
    own = path.stem if is_file else path.name
    # A user's system must not pass for a bundled one, on a page or in a study.
    clash = own in NAMED_SYSTEMS and path.parent != BUNDLED
    return SystemSpec(own + f" ({'file' if is_file else 'folder'})" * clash, _in_order(stages))


def with_functions(
    like: SystemSpec | None, functions: Mapping[Stage, UserFunction], name: str | None = None
) -> SystemSpec:
    """The functions take those stages' places. By default, the name says which they are."""
    stages = dict(like.stages) if like else {}
    stages |= {stage: function_stage(stage, function) for stage, function in functions.items()}
    if not stages:
        raise UserError("Give a system, a conceptor or a generator.")
    parts = [*([like.name] if like else []), *(function.name for function in functions.values())]
    name = name or "-".join(parts)
    return SystemSpec(name + " (own)" * (name in NAMED_SYSTEMS), _in_order(stages))


def _in_order(stages: Stages) -> Stages:
    return {stage: stages[stage] for stage in STAGES if stage in stages}


def _in_folder(folder: Path) -> Stages:
    return {
        stage: SavedStage(folder / stage, read_card(folder / stage))
        for stage in STAGES
        if (folder / stage / CARD_FILE).is_file()
    }


def _named(name: str) -> Stages:
    # light takes the stages that it lacks from best.
    shared = _in_folder(BUNDLED / "best") if name == "light" else {}
    alone = {stage: first_of(saved) for stage, saved in shared.items()}
    return _in_order(alone | _in_folder(BUNDLED / name))


def _offers_candidates(stages: Mapping[Stage, SavedStage]) -> bool:
    return "generator" in stages and getattr(stages["generator"].card.settings, "picks", False)


def _with_a_judge(stages: Stages) -> Stages:
    """The judge of light has no model of its own, so a folder with none can borrow it."""
    if "validator" in stages and "scorer" in stages:
        on_nli = stages["scorer"].card.settings.kind == "nli"
        if on_nli or _offers_candidates(stages):
            return {"judge": _named("light")["judge"], **stages}
    elif (judge := stages.get("judge")) and not set(judge.card.settings.asks) <= stages.keys():
        asked = " and a ".join(judge.card.settings.asks)
        raise UserError(f"The judge in {judge.folder.parent} needs a {asked} beside it.")
    return stages


def _put_together(path: Path) -> Stages:
    wanted, stages = read_system_file(path), Stages()
    if wanted.like in NAMED_SYSTEMS:
        stages = _named(wanted.like)
    elif wanted.like:
        stages = _with_a_judge(_in_folder(path.parent / Path(wanted.like).expanduser()))
        if not stages:
            raise UserError(
                f"In {path.name}, like must be {', '.join(NAMED_SYSTEMS)} or a trained folder."
            )
    if wanted.generator:
        stages["generator"] = _generator_in(path, wanted.generator, bool(stages))
    if wanted.conceptor:
        if not (function := UserFunction.named(wanted.conceptor, path.parent)):
            raise UserError(f"In {path.name}, conceptor must be FILE.py:FUNCTION.")
        stages["conceptor"] = function_stage("conceptor", function)
    if not stages:
        raise UserError(f"{path.name} must set like, conceptor or generator.")
    if changes := wanted.chat_settings():
        saved = stages.get("generator")
        if not (saved and saved.card.settings.kind == "chat"):
            raise UserError(
                f"In {path.name}, a prompt or a decoding setting needs a chat generator."
            )
        kept = saved.card.settings.model_dump(exclude_unset=True)
        try:
            settings = ChatSettings.model_validate(kept | changes)
        except ValidationError as error:
            raise wrong_setting(path, error) from None
        stages["generator"] = saved.with_card(settings=settings)
    return _sharing_the_generator(stages)


def _generator_in(path: Path, name: str, like_another: bool) -> SavedStage:
    if name.startswith(_CHAT_PREFIXES):
        # Beside other stages it is asked as in best: with concepts, and in several ways.
        of_best = read_card(BUNDLED / "best" / "generator").settings
        prompts = of_best.model_dump(include=_PROMPT_SETTINGS) if like_another else {}
        return _chat_generator(name, prompts, path.parent)
    if function := UserFunction.named(name, path.parent):
        return function_stage("generator", function)
    raise UserError(f"In {path.name}, generator must be hf:NAME, openai:MODEL or FILE.py:FUNCTION.")


def _sharing_the_generator(stages: Stages) -> Stages:
    """Stages that ask the generator's model agree on its revision and bits, to share one copy."""
    for stage, saved in stages.items():
        settings, generator = saved.card.settings, stages.get("generator")
        if not (
            isinstance(settings, OpinionSettings | AdvisedSettings)
            and generator
            and generator.card.settings.kind == "chat"
            and not generator.card.runs_on_a_server
            and generator.card.base_model == settings.second_model
            and generator.card.base_revision in (None, settings.second_revision)
        ):
            continue
        stages["generator"] = generator.with_card(base_revision=settings.second_revision)
        change: dict[str, object] = {"bits": generator.settings(ChatSettings).bits}
        if isinstance(settings, OpinionSettings):
            change = {"second": settings.second.model_copy(update=change)}
        stages[stage] = saved.with_card(settings=settings.model_copy(update=change))
    return stages


def _chat_generator(name: str, prompts: Mapping[str, object], beside: Path) -> SavedStage:
    """With no prompts it has the baseline's. `beside` is where a relative folder starts from."""
    prefix, _, model = name.partition(":")
    model, revision, remote = model.strip(), "", prefix == "openai"
    if not model:
        raise UserError(f"Name a model after {prefix}:, as in hf:HuggingFaceTB/SmolLM3-3B.")
    if remote:
        server_host()
    elif (folder := beside / Path(model).expanduser()).is_dir():
        model = str(folder.resolve())
    else:
        model, _, revision = model.partition("@")
    baseline = _in_folder(BUNDLED / "baseline")["generator"]
    settings = baseline.card.settings.model_dump(exclude_unset=True) | {**prompts, "remote": remote}
    return baseline.with_card(
        base_model=model,
        base_revision=revision or None,
        settings=ChatSettings.model_validate(settings),
    )
