"""The functions that the emulator knows. Any other is an error, so DuckDB's own cannot slip in.

To add one that Snowflake documents, list it in TRANSLATED if sqlglot renders it faithfully, or
else write a shim: a function from its arguments' DuckDB SQL to the call's DuckDB SQL.
"""

from . import times

TRANSLATED = """
    abs any_value avg bitand bitor bitxor booland_agg boolor_agg case cast ceil
    charindex coalesce concat concat_ws contains count count_if current_date current_timestamp decode
    dense_rank div0 endswith equal_null exp first_value floor greatest greatest_ignore_nulls iff ifnull
    lag last_value lead least least_ignore_nulls len length listagg ln lower ltrim max max_by
    md5 md5_hex median min min_by mod ntile nullif nvl nvl2 position pow power rank regexp_like
    regexp_replace replace reverse round row_number rtrim sha1 sha2 sign sqrt
    startswith sum trim try_cast upper uuid_string zeroifnull extract date_part
"""

# DuckDB folds `typeof`, so each call keeps one branch. Going through text lets every branch bind.
MACROS = """
    create macro signed(x) as (x::hugeint - 9223372036854775808)::bigint;
    create macro plain_hash(x) as  -- Snowflake's hash ignores collation
        case when typeof(x) like 'STRUCT(geo%' then error('HASH takes no GEOGRAPHY or GEOMETRY')
        when typeof(x) = 'VARCHAR' then hash(encode(x::varchar)) else hash(x) end;
    create macro nonzero(x) as if(x = 0, error('Division by zero'), x);
    create macro as_instant(x) as if(
        typeof(x) = 'VARCHAR',
        regexp_replace(x::varchar, ' ([-+][0-9:]+|Z)$', '\\1')::timestamptz,  -- DuckDB wants no space there
        x::timestamptz);
    create macro as_json(x) as if(  -- to_json would round a long number to a double
        regexp_matches(typeof(x), '^(DECIMAL|HUGEINT|JSON)'), x::varchar::json, to_json(x));
    create macro as_text(x) as case typeof(x)
        when 'JSON' then x::varchar::json ->> '$'
        when 'TIMESTAMP' then strftime(x::varchar::timestamp, '%Y-%m-%d %H:%M:%S.%g')
        when 'TIMESTAMP WITH TIME ZONE' then strftime(x::varchar::timestamptz, '%Y-%m-%d %H:%M:%S.%g ')
            || rpad(replace(strftime(x::varchar::timestamptz, '%z'), ':', ''), 5, '0')
        when 'DOUBLE' then regexp_replace(x::varchar, '\\.0$', '')
        else x::varchar end;
    create macro variant_name(name) as case
        when name = 'TIMESTAMP' then 'TIMESTAMP_NTZ'
        when name = 'TIMESTAMP WITH TIME ZONE' then 'TIMESTAMP_TZ'
        when name = 'NULL' then 'NULL_VALUE'
        when name = 'BLOB' then 'BINARY'
        when name like '%INT' then 'INTEGER'
        else split_part(name, '(', 1) end;
    create macro variant_type(x) as case when x is not null then
        variant_name(if(typeof(x) = 'JSON', json_type(to_json(x)), typeof(x))) end;
"""


class Variant(str):
    """The SQL of `to_variant(source)`. JSON forgets the source's type, so `typeof` asks the source."""

    def __new__(cls, source):
        self = super().__new__(cls, f"as_json({source})")
        self.source = source
        return self


def row_hash(*values):
    return f"hash({', '.join('*columns(*)' if value == '*' else f'plain_hash({value})' for value in values)})"


def hash_agg(*values):
    return f"signed(coalesce(sum(hash({row_hash(*values)})), 0) % 18446744073709551616)"


def to_char(value, pattern=None):
    return times.formatted(value, pattern) if pattern else f"as_text({value})"


def object_of(*pairs):
    return f"json_normalize(json_object({', '.join(pairs)}))::json"


def approx_count_distinct(*values):
    """A row with a NULL in it is not counted."""
    complete = " and ".join(f"{value} is not null" for value in values)
    return f"approx_count_distinct(case when {complete} then {row_hash(*values)} end)"


def substring(text, start, length="2147483647"):
    return f"substring({text}, {start}::bigint, {length}::bigint)"


def shape_text(shape):
    return f"struct_extract_at({shape}, 1)"


SHIMS = {
    "approx_count_distinct": approx_count_distinct,
    "array_construct": lambda *values: f"json_array({', '.join(values)})",
    "array_size": lambda array: f"json_array_length({array})::bigint",
    "chr": lambda code: f"chr({code}::int)",
    "convert_timezone": times.convert_timezone,
    "date_trunc": times.date_trunc,
    "dateadd": times.dateadd,
    "datediff": times.datediff,
    "day": lambda value: times.date_part("day", value),
    "dayofweekiso": lambda value: times.date_part("dayofweekiso", value),
    "hash": lambda *values: f"signed({row_hash(*values)})",
    "hash_agg": hash_agg,
    "hour": lambda value: times.date_part("hour", value),
    "left": lambda text, count: f"left({text}, {count}::bigint)",
    "lpad": lambda text, width, pad="' '": f"lpad(as_text({text}), {width}::int, {pad})",
    "md5_number_lower64": lambda text: f"('0x' || right(md5({text}), 16))::ubigint::hugeint",
    "minute": lambda value: times.date_part("minute", value),
    "month": lambda value: times.date_part("month", value),
    "object_construct": lambda *pairs: f"json_merge_patch('{{}}', {object_of(*pairs)})",
    "object_construct_keep_null": object_of,
    "parse_json": lambda text: f"json_normalize({text})::json",
    "random": lambda: "signed(hash(random()))",
    "repeat": lambda text, count: f"repeat({text}, {count}::bigint)",
    "right": lambda text, count: f"right({text}, {count}::bigint)",
    "rpad": lambda text, width, pad="' '": f"rpad(as_text({text}), {width}::int, {pad})",
    "second": lambda value: times.date_part("second", value),
    "split_part": lambda text, separator, part: f"split_part({text}, {separator}, {part}::bigint)",
    "st_asewkb": lambda shape: f"encode({shape_text(shape)})",
    "st_aswkt": shape_text,
    "substr": substring,
    "substring": substring,
    "sysdate": lambda: "timezone('UTC', now())",
    "timestamp_ntz_from_parts": times.zoneless_from_parts,
    "timestamp_tz_from_parts": times.zoned_from_parts,
    "timestampadd": times.dateadd,
    "timestampdiff": times.datediff,
    "to_char": to_char,
    "to_date": lambda value: f"cast({times.wall_clock(value)} as date)",
    "to_geography": lambda text: f"struct_pack(geography_text := {text})",
    "to_geometry": lambda text: f"struct_pack(geometry_text := {text})",
    "to_json": lambda value: f"as_json({value})::varchar",
    "to_timestamp": times.to_zoneless,
    "to_timestamp_ltz": lambda value, pattern=None: str(times.to_zoned(value, pattern)),
    "to_timestamp_ntz": times.to_zoneless,
    "to_timestamp_tz": times.to_zoned,
    "to_varchar": to_char,
    "to_variant": Variant,
    "typeof": lambda value: f"variant_type({getattr(value, 'source', value)})",
    "year": lambda value: times.date_part("year", value),
}

# Their values belong to the connection, which puts them in before a statement is translated.
CONTEXT = {"current_database", "current_role", "current_schema", "current_session", "current_warehouse"}
KNOWN = {*TRANSLATED.split(), *SHIMS, *CONTEXT}
