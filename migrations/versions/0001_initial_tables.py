"""Initial tables"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "api_keys",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("teacher", sa.Text(), nullable=True),
        sa.Column("banks", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revoked_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_api_keys")),
        sa.UniqueConstraint("digest", name=op.f("uq_api_keys_digest")),
        sa.UniqueConstraint("id", name=op.f("uq_api_keys_id")),
    )
    op.create_table(
        "audit_events",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("subject", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_audit_events")),
    )
    op.create_table(
        "banks",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("revision", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_banks")),
        sa.UniqueConstraint("id", name=op.f("uq_banks_id")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "classes",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("teacher", sa.Text(), nullable=True),
        sa.Column("simulated", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_classes")),
        sa.UniqueConstraint("id", name=op.f("uq_classes_id")),
    )
    op.create_index(op.f("ix_classes_teacher"), "classes", ["teacher"], unique=False)
    op.create_table(
        "learners",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("groups", sa.JSON(none_as_null=True), server_default="{}", nullable=False),
        sa.Column("simulated", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_learners")),
        sa.UniqueConstraint("id", name=op.f("uq_learners_id")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "passages",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_passages")),
        sa.UniqueConstraint("id", name=op.f("uq_passages_id")),
    )
    op.create_table(
        "sign_ins",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("key_id", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_sign_ins")),
    )
    op.create_table(
        "synonym_sets",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("words", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_synonym_sets")),
    )
    op.create_table(
        "class_members",
        sa.Column("class_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("learner_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.ForeignKeyConstraint(
            ["class_pk"], ["classes.pk"], name=op.f("fk_class_members_class_pk"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["learner_pk"], ["learners.pk"], name=op.f("fk_class_members_learner_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("class_pk", "learner_pk", name=op.f("pk_class_members")),
    )
    op.create_index(op.f("ix_class_members_learner_pk"), "class_members", ["learner_pk"], unique=False)
    op.create_table(
        "essays",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("learner_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("written", sa.Date(), nullable=True),
        sa.Column("prompt", sa.Text(), nullable=True),
        sa.Column("level", sa.Text(), nullable=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("scored_by", sa.Text(), nullable=True),
        sa.Column("learned", sa.Text(), nullable=True),
        sa.Column("profile", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["learner_pk"], ["learners.pk"], name=op.f("fk_essays_learner_pk"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_essays")),
        sa.UniqueConstraint("digest", name=op.f("uq_essays_digest")),
        sa.UniqueConstraint("id", name=op.f("uq_essays_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_essays_language"), "essays", ["language"], unique=False)
    op.create_index(op.f("ix_essays_learner_pk"), "essays", ["learner_pk"], unique=False)
    op.create_table(
        "imports",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("bank_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("staging_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["bank_pk"], ["banks.pk"], name=op.f("fk_imports_bank_pk"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_imports")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_imports_staging_at"), "imports", ["staging_at"], unique=False)
    op.create_table(
        "items",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("bank_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), server_default="1", nullable=False),
        sa.Column("current", sa.Boolean(), server_default=sa.true(), nullable=False),
        sa.Column("word", sa.Text(), nullable=True),
        sa.Column("sentence", sa.Text(), nullable=True),
        sa.Column("start", sa.Integer(), nullable=True),
        sa.Column("options", sa.JSON(none_as_null=True), server_default="[]", nullable=False),
        sa.Column("answer", sa.Integer(), nullable=True),
        sa.Column("sense", sa.Text(), nullable=True),
        sa.Column("tags", sa.JSON(none_as_null=True), server_default="[]", nullable=False),
        sa.Column("rank", sa.Integer(), nullable=True),
        sa.Column("difficulty", sa.Double(), nullable=True),
        sa.Column("extra", sa.JSON(none_as_null=True), server_default="{}", nullable=False),
        sa.Column("status", sa.Text(), server_default="active", nullable=False),
        sa.Column("status_reason", sa.Text(), nullable=True),
        sa.Column("rekeyed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["bank_pk"], ["banks.pk"], name=op.f("fk_items_bank_pk"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_items")),
        sa.UniqueConstraint("bank_pk", "id", "revision", name=op.f("uq_items_bank_pk_id_revision")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "jobs",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("bank_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("options", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), server_default="queued", nullable=False),
        sa.Column("progress", sa.Double(), server_default="0", nullable=False),
        sa.Column("stage", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("attempt", sa.Integer(), server_default="0", nullable=False),
        sa.Column("lost_workers", sa.Integer(), server_default="0", nullable=False),
        sa.Column("heartbeat_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("checkpoint", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("version", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["bank_pk"], ["banks.pk"], name=op.f("fk_jobs_bank_pk"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_jobs")),
        sa.UniqueConstraint("id", name=op.f("uq_jobs_id")),
    )
    op.create_index(op.f("ix_jobs_state"), "jobs", ["state"], unique=False)
    op.create_index(
        "one_running_job_per_model",
        "jobs",
        ["kind", "scope"],
        unique=True,
        sqlite_where=sa.text("state = 'running'"),
        postgresql_where=sa.text("state = 'running'"),
    )
    op.create_table(
        "model_versions",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("bank_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("active", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("replaced", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("decision", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("metrics", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("details", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("files", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["bank_pk"], ["banks.pk"], name=op.f("fk_model_versions_bank_pk"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_model_versions")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "one_active_version",
        "model_versions",
        ["kind", "scope"],
        unique=True,
        sqlite_where=sa.text("active"),
        postgresql_where=sa.text("active"),
    )
    op.create_table(
        "passage_statements",
        sa.Column("passage_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("truth", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["passage_pk"], ["passages.pk"], name=op.f("fk_passage_statements_passage_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("passage_pk", "id", name=op.f("pk_passage_statements")),
    )
    op.create_table(
        "retraining_rules",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("bank_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("options", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("every_hours", sa.Double(), nullable=True),
        sa.Column("after_answers", sa.Integer(), nullable=True),
        sa.Column("checked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["bank_pk"], ["banks.pk"], name=op.f("fk_retraining_rules_bank_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_retraining_rules")),
        sa.UniqueConstraint("kind", "scope", name=op.f("uq_retraining_rules_kind_scope")),
    )
    op.create_table(
        "sittings",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("bank_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("learner_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("import_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("staged_learner", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["bank_pk"], ["banks.pk"], name=op.f("fk_sittings_bank_pk"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["learner_pk"], ["learners.pk"], name=op.f("fk_sittings_learner_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_sittings")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_sittings_bank_pk_learner_pk"), "sittings", ["bank_pk", "learner_pk"], unique=False)
    op.create_index(op.f("ix_sittings_learner_pk"), "sittings", ["learner_pk"], unique=False)
    op.create_table(
        "item_estimates",
        sa.Column("version_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("item_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("answers", sa.Integer(), nullable=False),
        sa.Column("discrimination", sa.Double(), nullable=False),
        sa.Column("difficulty", sa.Double(), nullable=False),
        sa.Column("guessing", sa.Double(), nullable=False),
        sa.Column("ability_mean", sa.Double(), nullable=False),
        sa.Column("ability_sd", sa.Double(), nullable=False),
        sa.Column("slope_variance", sa.Double(), nullable=False),
        sa.Column("covariance", sa.Double(), nullable=False),
        sa.Column("intercept_variance", sa.Double(), nullable=False),
        sa.Column("miskeyed", sa.Boolean(), nullable=False),
        sa.Column("predicted", sa.Double(), nullable=True),
        sa.Column("report", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("analysis", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["item_pk"], ["items.pk"], name=op.f("fk_item_estimates_item_pk"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["version_pk"], ["model_versions.pk"], name=op.f("fk_item_estimates_version_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("version_pk", "item_pk", name=op.f("pk_item_estimates")),
    )
    op.create_index(op.f("ix_item_estimates_item_pk"), "item_estimates", ["item_pk"], unique=False)
    op.create_table(
        "item_terms",
        sa.Column("version_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("item_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["item_pk"], ["items.pk"], name=op.f("fk_item_terms_item_pk"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["version_pk"], ["model_versions.pk"], name=op.f("fk_item_terms_version_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("version_pk", "item_pk", name=op.f("pk_item_terms")),
    )
    op.create_index(op.f("ix_item_terms_item_pk"), "item_terms", ["item_pk"], unique=False)
    op.create_table(
        "learner_vectors",
        sa.Column("version_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("learner_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["learner_pk"], ["learners.pk"], name=op.f("fk_learner_vectors_learner_pk"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["version_pk"], ["model_versions.pk"], name=op.f("fk_learner_vectors_version_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("version_pk", "learner_pk", name=op.f("pk_learner_vectors")),
    )
    op.create_index(op.f("ix_learner_vectors_learner_pk"), "learner_vectors", ["learner_pk"], unique=False)
    op.create_table(
        "responses",
        sa.Column("sitting_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("item_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("repeat", sa.Integer(), server_default="0", nullable=False),
        sa.Column("choice", sa.SmallInteger(), nullable=True),
        sa.Column("written", sa.Text(), nullable=True),
        sa.Column("outcome", sa.SmallInteger(), nullable=False),
        sa.Column("duration_ms", sa.Integer(), nullable=True),
        sa.Column("answered_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("import_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.ForeignKeyConstraint(["item_pk"], ["items.pk"], name=op.f("fk_responses_item_pk"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["sitting_pk"], ["sittings.pk"], name=op.f("fk_responses_sitting_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("sitting_pk", "item_pk", "repeat", name=op.f("pk_responses")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "sessions",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("sitting_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("bank_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("token_digest", sa.Text(), nullable=True),
        sa.Column("token_expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("version", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("rules", sa.Text(), nullable=False),
        sa.Column("shuffle_key", sa.Text(), nullable=False),
        sa.Column("previous_theta", sa.Double(), nullable=True),
        sa.Column("previous_se", sa.Double(), nullable=True),
        sa.Column("seen", sa.LargeBinary(), nullable=False),
        sa.Column("shown", sa.LargeBinary(), nullable=False),
        sa.Column("stop", sa.SmallInteger(), nullable=False),
        sa.Column("stepped_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["bank_pk"], ["banks.pk"], name=op.f("fk_sessions_bank_pk"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["sitting_pk"], ["sittings.pk"], name=op.f("fk_sessions_sitting_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_sessions")),
        sa.UniqueConstraint("id", name=op.f("uq_sessions_id")),
        sa.UniqueConstraint("sitting_pk", name=op.f("uq_sessions_sitting_pk")),
    )
    op.create_index(op.f("ix_sessions_bank_pk_pk"), "sessions", ["bank_pk", "pk"], unique=False)
    op.create_index(op.f("ix_sessions_token_digest"), "sessions", ["token_digest"], unique=False)
    op.create_table(
        "personal_links",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("class_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("bank_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("learner_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("digest", sa.Text(), nullable=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("rules", sa.Text(), nullable=False),
        sa.Column("session_pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.ForeignKeyConstraint(["bank_pk"], ["banks.pk"], name=op.f("fk_personal_links_bank_pk"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["class_pk"], ["classes.pk"], name=op.f("fk_personal_links_class_pk"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["learner_pk"], ["learners.pk"], name=op.f("fk_personal_links_learner_pk"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["session_pk"], ["sessions.pk"], name=op.f("fk_personal_links_session_pk"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_personal_links")),
        sa.UniqueConstraint(
            "class_pk", "bank_pk", "learner_pk", name=op.f("uq_personal_links_class_pk_bank_pk_learner_pk")
        ),
        sa.UniqueConstraint("digest", name=op.f("uq_personal_links_digest")),
    )
    op.create_index(op.f("ix_personal_links_learner_pk"), "personal_links", ["learner_pk"], unique=False)
    op.create_index(op.f("ix_personal_links_session_pk"), "personal_links", ["session_pk"], unique=False)
