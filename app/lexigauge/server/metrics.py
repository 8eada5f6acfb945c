"""Prometheus metrics."""

import sqlalchemy as sa
from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector, generate_latest

from lexigauge.db.tables.models import jobs

_BUCKETS = (0.005, 0.02, 0.1, 0.5, 2, 10, 60)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self.requests = Histogram(
            "lexigauge_request_seconds",
            "Time to answer a request",
            ["method", "route", "status"],
            buckets=_BUCKETS,
            registry=self._registry,
        )
        self._jobs = Gauge(
            "lexigauge_jobs", "Jobs of the whole installation", ["kind", "state"], registry=self._registry
        )

    def render(self, connection: sa.Connection) -> bytes:
        counts = sa.select(jobs.c.kind, jobs.c.state, sa.func.count()).group_by(jobs.c.kind, jobs.c.state)
        rows = connection.execute(counts).all()
        self._jobs.clear()
        for kind, state, count in rows:
            self._jobs.labels(kind, state).set(count)
        return generate_latest(self._registry)
