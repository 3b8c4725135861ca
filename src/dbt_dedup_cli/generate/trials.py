"""Revises a draft by what its rule does to the table's rows."""

from dataclasses import dataclass

from .drafts import Draft


@dataclass(frozen=True)
class Trial:
    """The answer of the macro `_try_drafts`."""

    loaded_rows: int
    new_keys: int
    updates: int
    copies: int
    stale_rows: int
    deletes: int
    arbitrary_winners: int
    unusable_ids: int


def revise(draft: Draft, trial: Trial, max_share: float) -> None:
    differing = trial.updates + trial.stale_rows
    draft.note(
        "key",
        f"Under it, {trial.loaded_rows:,} rows are {trial.new_keys:,} new keys, {trial.copies:,} copies,"
        f" {differing:,} other versions and {trial.deletes:,} deletes.",
    )
    if differing and not (draft.records_change or draft.has_declared_key):
        draft.leave_blank("key", "Nothing says that rows which differ are versions of one record.")
    if trial.arbitrary_winners:
        draft.leave_blank(
            "order_by",
            f"The best rows of {trial.arbitrary_winners:,} keys tie in it and differ. Add a term that"
            " says which is later. If they are different records, add columns to the key instead.",
        )
    elif draft.counter and trial.stale_rows:
        draft.leave_blank(
            "order_by",
            f"{trial.stale_rows:,} rows were loaded after one with a greater {draft.counter}."
            " Keep the proposal only if that column counts the record's versions.",
        )
    if draft.settings["id"] and trial.unusable_ids:
        draft.settings["id"] = None
        draft.note("loader", f"Its id is NULL or repeated in {trial.unusable_ids:,} rows, so it is not used.")

    draft.records_change |= differing > 0
    choose_materialization(draft, trial, max_share)


def choose_materialization(draft: Draft, trial: Trial, max_share: float) -> None:
    if draft.records_change:
        draft.note("materialized", "A table, since records change.")
    elif not draft.settings["id"]:
        draft.note("materialized", "A table, since nothing tells a row from its copies.")
    elif trial.copies > max_share * trial.loaded_rows:
        draft.note("materialized", f"A table, since more than {max_share:.0%} of the rows are copies.")
    else:
        draft.materialized = "dedup_view"
        draft.note("materialized", "A view, since no record changes and few rows are copies.")
