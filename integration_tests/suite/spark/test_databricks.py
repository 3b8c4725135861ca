"""What dbt-databricks makes of the macros for Spark, with no connection. Nothing runs on Databricks."""

import json
import os
import subprocess

import pytest
from dev import OFFLINE
from sqlfluff.core import FluffConfig, Linter

from harness import versions
from harness.project import ROOT, ProjectFiles

pytestmark = pytest.mark.slow
LOGIN = {"host": "127.0.0.1", "http_path": "/sql/1.0/warehouses/unused", "token": "unused"}
MODEL = """
{{ config(location_root='s3://lake/', include_full_name_in_path=true, liquid_clustered_by='k') }}
{% if execute %}
{% set relations = dbt_dedup._relations(this, this.incorporate(path={'schema': 'helpers'})) %}
{% set own = relations.own %}
{% set fence = dbt_dedup._fence_sql('x', own.ledger, 'run') %}
{% set m = {'relation': this, 'config': config, 'shown': [], 'run': {'holder': 'run'}} %}
{% set rows = 'select 1 as k' %}
{% set run = {'fence': fence, 'rule': {'engine': dbt_dedup._traits()}} %}
{% set changes = dbt_dedup._spell(run, [
    {'kind': 'insert', 'target': own.live, 'rows': rows, 'columns': [{'quoted': 'k'}]},
    {'kind': 'update', 'target': own.ledger, 'set': {'dirty': 'false'}, 'where': 'dirty'},
    {'kind': 'overwrite', 'target': own.live, 'rows': rows, 'width': 1},
]) %}
{% do adapter.dispatch('open_session', 'dbt_dedup')() %}
{{ tojson({
    'helper': adapter.dispatch('new_table', 'dbt_dedup')(own.hist, rows),
    'table': adapter.dispatch('create_table', 'dbt_dedup')({'m': m, 'swapping': false}, rows)[0],
    'view': adapter.dispatch('replace_view', 'dbt_dedup')(this, rows, rows),
    'cancel': adapter.dispatch('cancel_writes', 'dbt_dedup')(m, own.live)[0],
    'insert': changes[0].sql,
    'update': changes[1].sql,
    'overwrite': changes[2].sql,
}) }}
{% endif %}
"""


def test_its_statements_have_three_part_names_and_serializable_tables(tmp_path):
    project = ProjectFiles()
    project.directory, project.package = tmp_path, tmp_path / "dbt_packages" / "dbt_dedup"
    project.install(ROOT)
    target = {"type": "databricks", "catalog": "main", "schema": "analytics", **LOGIN}
    project.yaml("dbt_project.yml", {"name": "shop", "profile": "shop"})
    project.yaml("profiles.yml", {"shop": {"target": "databricks", "outputs": {"databricks": target}}})
    project.model("x", MODEL)
    script = ROOT / "integration_tests" / "harness" / "compile_offline.py"
    command = [versions.interpreter("warehouses"), "-P", script, "databricks"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | OFFLINE, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    statements = json.loads((tmp_path / "target/databricks/compiled/shop/models/x.sql").read_text())

    assert statements["helper"].startswith("create table `main`.`helpers`.`x_dup_hist` using delta")
    assert statements["view"].startswith("alter view `main`.`analytics`.`x` as")
    assert "cluster by (k)\nlocation 's3://lake/main/analytics/x'" in statements["table"]
    for name in ("helper", "table"):
        assert "'delta.isolationLevel' = 'Serializable'" in statements[name]
        assert "'delta.enableDeletionVectors' = 'false'" in statements[name]
    for name in ("insert", "update"):
        assert statements[name].startswith("merge into `main`.`helpers`.")
    linter = Linter(config=FluffConfig(overrides={"dialect": "databricks", "templater": "raw"}))
    assert [sql for sql in statements.values() if linter.parse_string(sql).violations] == []
