"""The votes on each object's label, and the floor and drops that were seen in each site."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    # What was saved before stays believed.
    for name, default in (("sightings", "10"), ("rivals", "0"), ("detector_confidence", "1")):
        op.add_column("things", sa.Column(name, sa.Float, nullable=False, server_default=default))
    op.create_table(
        "floors",
        sa.Column(
            "id", sa.Integer, sa.ForeignKey("sites.id", ondelete="CASCADE"), primary_key=True
        ),
        *(sa.Column(name, sa.Float, nullable=False) for name in ("x", "y", "yaw", "resolution")),
        sa.Column("png", sa.LargeBinary, nullable=False),
    )
