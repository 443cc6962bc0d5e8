"""Read what an OpenAI-compatible server sends back, in the dialects that servers speak."""

from pydantic import BaseModel, field_validator

from commonwhy.pipeline.stages.chat.model import Reply

_CUT_OFF = ("length", "max_tokens", "model_length")
# Gemini adds to the reason, as in "content_filter: PROHIBITED_CONTENT".
_FILTERED = ("content_filter", "safety", "prohibited_content", "recitation", "blocklist", "refusal")


class ServerError(BaseModel):
    message: str | None = None
    code: int | str | None = None
    param: str | None = None


class _Chunk(BaseModel):
    type: str = "text"
    text: str = ""
    refusal: str = ""


class _Message(BaseModel):
    content: str | list[_Chunk] | None = None
    refusal: str | None = None


class _Alternative(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    error: ServerError | None = None


class Completion(BaseModel):
    model: str | None = None
    system_fingerprint: str | None = None
    choices: list[_Alternative] | None = None
    error: ServerError | None = None

    @field_validator("error", mode="before")
    @classmethod
    def _may_be_bare_text(cls, error: object) -> object:
        return {"message": error} if isinstance(error, str) else error

    @property
    def revision(self) -> str:
        return " ".join(filter(None, [self.model, self.system_fingerprint]))

    def reported_error(self) -> ServerError | None:
        """A gateway sends its status before it has asked the model, so a 200 can hold one."""
        first = self.choices[0] if self.choices else _Alternative()
        broke_off = ServerError(message="The reply broke off")
        return self.error or first.error or (broke_off if first.finish_reason == "error" else None)

    def reply(self) -> Reply | None:
        if not self.choices:
            return None
        message = self.choices[0].message or _Message()
        ending = (self.choices[0].finish_reason or "").lower()
        content = message.content or ""
        chunks = [_Chunk(text=content)] if isinstance(content, str) else content
        text = "".join(chunk.text for chunk in chunks if chunk.type == "text").strip()
        if refusal := message.refusal or "".join(chunk.refusal for chunk in chunks):
            return Reply("", failure=f"The model refused: {refusal}")
        if ending.startswith(_FILTERED):
            what = "stopped the reply half-way" if text else "withheld the reply"
            return Reply("", failure=f"The server's content filter {what}.")
        return Reply(text, cut_off=ending in _CUT_OFF)
