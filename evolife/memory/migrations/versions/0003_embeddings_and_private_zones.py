"""What each scene's picture shows, and zones that are private."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "embeddings",
        sa.Column(
            "id", sa.Integer, sa.ForeignKey("scenes.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("model", sa.String, nullable=False),
        sa.Column("vector", sa.LargeBinary, nullable=False),
    )
    op.add_column("zones", sa.Column("private", sa.Boolean, nullable=False, server_default="0"))
