"""Objects and scenes are indexed by both coordinates."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for table in ("things", "scenes"):
        op.drop_index(f"{table}_by_x")
        op.create_index(f"{table}_by_x_y", table, ["site_id", "x", "y"])
