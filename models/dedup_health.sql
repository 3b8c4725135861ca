{%- set settings = dbt_dedup._health_settings(var('dedup_health', {})) -%}
{%- for name in settings.after -%}
    {%- set versioned = dbt_dedup._full_match('(.+)\\.v(.+)', name) -%}
    {%- do ref(versioned.group(1), version=versioned.group(2)) if versioned else ref(name) -%}
{%- endfor -%}
{%- set no_text = dbt_dedup._as_text('null') -%}
with checks as (
select {{ no_text }} as model, {{ no_text }} as check_name, cast(0 as {{ dbt_dedup._traits().count_type }}) as failures, {{ no_text }} as problem
where 1 = 0
{%- for query in (dbt_dedup._health_queries(settings) if execute else []) %}
union all
{{ query }}
{%- endfor %}
)
select
    checks.model,
    checks.check_name,
    case when checks.failures = 0 then 'pass' when checks.failures > 0 then 'fail' else 'skipped' end as status,
    runbook.severity,
    checks.failures,
    checks.problem,
    case when checks.failures > 0 then runbook.remedy end as remedy,
    {{ dbt.current_timestamp() | trim }} as checked_at
from checks
left join {{ ref('dbt_dedup', 'dedup_runbook').render() }} as runbook on checks.check_name = runbook.check_name
