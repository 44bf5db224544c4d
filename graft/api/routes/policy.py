from pydantic import Field

from graft.api.access import READ, Request
from graft.api.errors import InputProblem, file_faults
from graft.api.routing import Input, Routes
from pilots.lib.errors import InvalidFile, UsageError
from pilots.lib.validation import Document
from pilots.policy.schema import MAX_BYTES, parse_policy

routes = Routes(tags=["Policy"])


class PolicyFile(Input):
    text: str = Field(description="The whole of a `graft.yaml`.")


class PolicyCheck(Document):
    valid: bool
    rules: int | None
    problems: list[InputProblem]


@routes.post("/policy/check", auth=READ, response=PolicyCheck)
def check_policy(request: Request, body: PolicyFile) -> PolicyCheck:
    """Check a policy file.

    The answer is 200 even when it is not valid.
    """
    if len(body.text.encode()) > MAX_BYTES:
        raise UsageError(f"text is over the limit of {MAX_BYTES // 1024} KiB")
    try:
        policy = parse_policy(body.text)
    except InvalidFile as error:
        return PolicyCheck(valid=False, rules=None, problems=file_faults(error))
    return PolicyCheck(valid=True, rules=len(policy.rules), problems=[])
