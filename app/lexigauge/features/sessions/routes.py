from fastapi import APIRouter

from lexigauge.features.access.dependencies import BearerSecret, FrontEnd
from lexigauge.features.common.dependencies import Db
from lexigauge.features.sessions import service
from lexigauge.features.sessions.answering import Submission, record_answer
from lexigauge.features.sessions.schemas import Answer, NewSession, OpenedSession, SessionState

router = APIRouter(prefix="/v1/sessions", tags=["sessions"])


@router.post("", status_code=201)
def start_session(new: NewSession, caller: FrontEnd, database: Db) -> OpenedSession:
    with database.write() as connection:
        return service.start_session(connection, caller, new)


@router.get("/{session}")
def get_session(session: str, secret: BearerSecret, database: Db) -> SessionState:
    """The pending item, to resume on, or the result. Takes a key or the session's token."""
    with database.read() as connection:
        return service.get_session(connection, secret, session)


@router.post("/{session}/answers")
async def answer_item(session: str, answer: Answer, secret: BearerSecret, database: Db) -> SessionState:
    """Safe to send again: the same answer is stored once. Takes a key or the session's token."""
    return await record_answer(database, Submission(secret, session, answer))
