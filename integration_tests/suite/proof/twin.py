"""A second model with the alias of one under test, in another schema. It keeps rows that its RAW has lost."""

import json

from harness.orders import COLUMNS, day, model_sql
from suite.proof import raw
from suite.proof.reading import query

# How a twin is run: with its helpers beside it, with the other's helper_schema, or with dedup_discard
# set to the other's name, which is its own alias.
APART, INTRUDING, DISCARDING = "apart", "intruding", "discarding"
SETTINGS = {"key": "k", "order_by": "_ingested_at desc", "retention": "1 day", "on_purge": "keep"}
KEYS = (1, 2, 999)


class Twin:
    def __init__(self, subject, tally):
        self.subject, self.project, self.engine, self.tally = subject, subject.project, subject.engine, tally
        self.name, self.source = f"twin_of_{subject.name}", f"raw_of_twin_of_{subject.name}"
        self.built = False

    def plan(self, helper_schema=None):
        if not self.built:
            rows = [dict(zip(COLUMNS, (-k, k, 9, day(1), "u", day(1)), strict=True)) for k in KEYS]
            self.engine.query(f"create table {self.source} as select * from orders_raw where false")
            self.engine.insert(self.source, [raw.complete(self.engine, row).values() for row in rows])
        settings = {**SETTINGS, "helper_schema": helper_schema} if helper_schema else SETTINGS
        sql = f"select * from {self.engine.schema}.{self.source}"
        self.project.model(
            self.name, model_sql(settings, "dedup_table", sql, alias=self.subject.name, schema="twins")
        )

    def run(self, how):
        if how != INTRUDING or not self.built:
            self.plan()
            discard = ["--full-refresh", "--vars", json.dumps({"dedup_discard": self.subject.name})]
            outcome = self.project.attempt("run", "--select", self.name, *discard * (how == DISCARDING))
            assert outcome.success, f"{self.subject.name}: its twin failed: {outcome.log}"
            self.engine.query(f"delete from {self.source}")
            self.built = True
        if how == INTRUDING and (helper_schema := self.subject.guarded_helper_schema()):
            self.plan(helper_schema)
            outcome = self.project.attempt("run", "--select", self.name)
            is_refused = not outcome.success and "belong to" in outcome.log
            assert is_refused, f"{self.subject.name}: its twin was let in: {outcome.log}"
            self.plan()
            self.tally["twins that were refused"] += 1
        shown = query(self.engine, f"select _id from {self.engine.schema}_twins.{self.subject.name}")
        assert sorted(shown) == sorted((-k,) for k in KEYS), f"{self.subject.name}: its twin shows {shown}"
