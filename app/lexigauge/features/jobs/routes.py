from fastapi import APIRouter

from lexigauge.features.access.dependencies import Admin
from lexigauge.features.common.dependencies import Db, Paging
from lexigauge.features.common.paging import Page
from lexigauge.features.jobs import service
from lexigauge.features.jobs.schemas import Job, JobKind, NewJob

router = APIRouter(prefix="/v1", tags=["jobs"])


@router.post("/jobs", status_code=202)
def start_job(new: NewJob, caller: Admin, database: Db) -> Job:
    with database.write() as connection:
        return service.start_job(connection, caller, new)


@router.get("/jobs")
def list_jobs(page: Paging, caller: Admin, database: Db) -> Page[Job]:
    """Newest first."""
    with database.read() as connection:
        return service.list_jobs(connection, page)


@router.get("/jobs/{job}")
def get_job(job: str, caller: Admin, database: Db) -> Job:
    with database.read() as connection:
        return service.get_job(connection, job)


@router.post("/jobs/{job}/cancel")
def cancel_job(job: str, caller: Admin, database: Db) -> Job:
    with database.write() as connection:
        return service.cancel_job(connection, caller, job)


@router.get("/job-kinds")
def list_job_kinds(caller: Admin) -> list[JobKind]:
    return service.job_kinds()
