"""What releases have put in PostgreSQL. Add to these lists, and change nothing in them."""

import hashlib

from tools.services import ROOT

MIGRATIONS = {
    "common/db/migrations/001_directory.sql": "d15042aeabf620f7",
    "common/db/migrations/002_history.sql": "f2103593e6025f86",
    "common/db/migrations/003_api.sql": "222afde4dd6098fb",
    "inbox/migrations/001_tables.sql": "7ae6ed8050bc9619",
    "inbox/migrations/002_queue.sql": "b439671b78381e4f",
}

VIEWS = {
    "webhook_list": "id account_id url description events enabled paused created_at deleted_at",
    "delivery_history": "id account_id webhook_id event_id event_type status reason attempt_count "
    "next_attempt_at resend_of created_at",
    "attempt_history": "delivery_id number started_at duration_ms http_status error error_detail "
    "response_snippet",
    "payload_history": "delivery_id content_type body",
}


def test_released_migrations_are_unchanged():
    """A database that has applied one would never see the edit."""
    found = {name: hashlib.sha256((ROOT / name).read_bytes()).hexdigest() for name in MIGRATIONS}
    assert {name: digest[:16] for name, digest in found.items()} == MIGRATIONS


def test_views_begin_with_their_released_columns(make_fleet):
    fleet = make_fleet()
    query = """SELECT column_name FROM information_schema.columns
               WHERE table_schema = 'hookfleet' AND table_name = %s ORDER BY ordinal_position"""
    for view, released in VIEWS.items():
        columns = [row["column_name"] for row in fleet.sql(query, [view])]
        assert columns[: len(released.split())] == released.split()
