{#
    The post-hook of a mart on `changes`. It deletes the rows marked `_dedup_deleted`, and those for which `keep` is not
    true.
    `dbt clone` runs post-hooks too, and a clone may be a view of production. So there it does nothing.
#}
{% macro drop_deleted(keep=none) -%}
    {%- do dbt_dedup._check_call('drop_deleted', {'keep': keep}, [], varargs, kwargs) -%}
    {%- if keep is not none and (keep is not string or not keep | trim) -%}
        {%- do dbt_dedup._fail(
            "drop_deleted: the argument 'keep' must be a SQL condition, such as \"status = 'open'\", but is "
            ~ tojson(keep) ~ '.'
        ) -%}
    {%- endif -%}
    {%- if not execute -%}
        {#- Called in `config()`, it runs before the model has its name. The hook that it returns calls it again. -#}
        {%- set argument = '"' ~ keep | replace('\\', '\\\\') | replace('"', '\\"') ~ '"' if keep else '' -%}
        {{ return('{' ~ '{ dbt_dedup.drop_deleted(' ~ argument ~ ') }' ~ '}') }}
    {%- elif flags.WHICH == 'clone' -%}
        {{ return('') }}
    {%- endif -%}
delete from {{ this }}
where _dedup_deleted
    {%- if keep %} or not coalesce((
    {{ keep }}
), false)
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
