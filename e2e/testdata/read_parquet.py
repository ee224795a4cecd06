"""Prints, as JSON, what DuckDB reads from a Parquet export."""

import json
import sys

import duckdb

QUERY = """
select tenant_id, "offset", id, entity_id, make_timestamp(epoch_us("timestamp"))::text,
       payload->>'text', metadata->>'origin', standing, source
from read_parquet(?) order by tenant_id
"""

print(json.dumps(duckdb.execute(QUERY, [sys.argv[1]]).fetchall()))
