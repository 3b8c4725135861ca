"""A model as dbt's own `incremental`, and what must become of its rows when it is converted."""

from collections import Counter

from harness.orders import model_sql
from suite.proof.progress import CLOCK
from suite.proof.raw import COLUMNS, row_of, values_of
from suite.proof.reading import read

MERGE = """
select {columns} from (
    select *, row_number() over (partition by {key} order by {order}, _id) as place
    from ({raw}) as raw
    where _ingested_at < '{clock}'
    {{% if is_incremental() %}}
        and _ingested_at > (select coalesce(max(_ingested_at), '1700-01-01') from {{{{ this }}}})
    {{% endif %}}
) as ranked
where place = 1
"""


def incremental_sql(rule, settings):
    """The last batch to bring a key wins. The developer has left the package's settings in the config."""
    key, order = ", ".join(rule.key), " ".join(rule.order)
    sql = MERGE.format(columns=", ".join(COLUMNS), key=key, order=order, raw=rule.sql, clock=CLOCK)
    return model_sql(settings, "incremental", sql, unique_key=list(rule.key))


class OldTable:
    """What the incremental model held after its last run. It stands until a conversion replaces it."""

    def __init__(self, answer):
        self.answer = answer
        self.rows = [row_of(values) for values in answer.rows.elements()]
        self.superseded = set()  # the rows that a converting run may have found in RAW, or found beaten there

    def compare_with(self, rule, raw):
        raw = [row for row in raw if rule.admits(row)]
        self.superseded |= {
            values_of(old) for old in self.rows if any(rule.covers(new, old) for new in raw)
        } | {values_of(old) for old in self.rows if any(rule.is_same_row(new, old) for new in raw)}

    def lost_rows(self, set_aside):
        """Without `keep`: the rows that are nowhere, now that the table is gone."""
        found = self.superseded | {values for columns, values in set_aside if columns == COLUMNS}
        return [row for row in self.rows if values_of(row) not in found]


def set_aside_rows(engine, relations):
    """How often each row is set aside, as its columns and its values."""
    answers = [read(engine, name) for name in relations if "_set_aside" in name]
    return Counter((answer.columns, values) for answer in answers for values in answer.rows.elements())
