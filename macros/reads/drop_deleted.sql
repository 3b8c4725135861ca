{#
    The post-hook of a mart on `changes`. It deletes the rows marked `_dedup_deleted`, and those for which `keep` is not
    true. In a mart that only appends, it also deletes what later rows with the same values in `replacing` replace.
    `dbt clone` runs post-hooks too, and a clone may be a view of production. So there it does nothing.
#}
{% macro drop_deleted(keep=none, replacing=none) -%}
    {%- do dbt_dedup._check_call('drop_deleted', {'keep': keep, 'replacing': replacing}, [], varargs, kwargs) -%}
    {%- if keep is not none and (keep is not string or not keep | trim) -%}
        {%- do dbt_dedup._fail(
            "drop_deleted: the argument 'keep' must be a SQL condition, such as \"status = 'open'\", but is "
            ~ tojson(keep) ~ '.'
        ) -%}
    {%- endif -%}
    {%- set context = "drop_deleted: the argument 'replacing'" -%}
    {%- set key = [] if replacing is none else dbt_dedup._name_list(replacing, context) -%}
    {%- if not execute -%}
        {#- Called in `config()`, it runs before the model has its name. The hook that it returns calls it again. -#}
        {%- set arguments = ['"' ~ keep | replace('\\', '\\\\') | replace('"', '\\"') ~ '"'] if keep else [] -%}
        {%- do arguments.append('replacing=' ~ tojson(replacing)) if key -%}
        {{ return('{' ~ '{ dbt_dedup.drop_deleted(' ~ arguments | join(', ') ~ ') }' ~ '}') }}
    {%- elif flags.WHICH == 'clone' -%}
        {{ return('') }}
    {%- endif -%}

    {%- set is_unwanted = '_dedup_deleted' ~ (' or not coalesce((\n    ' ~ keep ~ '\n), false)' if keep else '') -%}
    {%- if not key -%}
delete from {{ this }}
where {{ is_unwanted }}
    {%- else -%}
        {%- set columns = [] -%}
        {%- for name in key -%}
            {%- do columns.append({'quoted': name}) -%}
        {%- endfor -%}
merge into {{ this }}
using (
    select
        {%- for name in key %}
        {{ name }} as _dedup_key_{{ loop.index }},
        {%- endfor %}
        max(_dedup_position) as _dedup_latest
    from {{ this }}
    group by {{ key | join(', ') }}
) as _dedup_positions
on {{ dbt_dedup._has_key(columns) }}
when matched and (_dedup_position < _dedup_latest or {{ is_unwanted }}) then delete
    {%- endif -%}
{%- endmacro %}


{#
    A hook that deletes by itself works, but not under `dbt clone`.
    This is no warning, since that would fail --warn-error.
#}
{% macro _note_bare_hook() %}
    {% set is_a_model = model and model.resource_type == 'model' %}
    {% for hook in (model.config.get('post-hook') or model.config.get('post_hook') or [] if is_a_model else []) %}
        {% if modules.re.search(
            '(?is)\\bdelete\\s+from\\b.*\\b_dedup_deleted\\b', hook if hook is string else hook.sql
        ) %}
            {% do dbt_dedup._progress(model.name,
                'its post-hook deletes by itself. Under dbt clone that can delete from production.'
                ~ ' Write it as post_hook="{' ~ '{ dbt_dedup.drop_deleted() }'
                ~ '}", with any further condition as keep=.'
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}
