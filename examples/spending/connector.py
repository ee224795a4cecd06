"""Stands in for Debezium and a database: writes some changes to a table of orders, in Avro.

It needs confluent-kafka[avro] from PyPI.
"""

import argparse
import json
import time
from decimal import Decimal
from pathlib import Path
from typing import Any

from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient, NewTopic
from confluent_kafka.schema_registry import Schema, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

KEY = {"type": "record", "name": "Key", "namespace": "shop.public.orders", "fields": [{"name": "id", "type": "long"}]}


def row(order: int, customer: str, cents: int) -> dict[str, Any]:
    placed_at = 1_715_176_560_000_000
    return {"id": order, "customer": customer, "cents": cents, "weight_kg": Decimal("0.250"), "placed_at": placed_at}


# Each change is an op, and the row before and after it. The op "r" is a row of the first snapshot.
CHANGES = [
    ("r", None, row(1, "ana", 1250)),
    ("r", None, row(2, "ben", 400)),
    ("c", None, row(3, "ana", 300)),
    ("c", None, row(4, "ana", 9900)),
    ("u", row(2, "ben", 400), row(2, "ben", 450)),
    ("u", row(3, "ana", 300), row(3, "ana", 350)),
    ("d", row(4, "ana", 9900), None),
]


def write(brokers: str, topic: str, registry: SchemaRegistryClient) -> None:
    admin = AdminClient({"bootstrap.servers": brokers})
    admin.create_topics([NewTopic(topic, 1)])[topic].result()
    producer = Producer({"bootstrap.servers": brokers, "enable.idempotence": True})
    keys = AvroSerializer(registry, json.dumps(KEY))
    values = AvroSerializer(registry, Path(__file__).with_name("orders.avsc").read_text())
    for op, before, after in CHANGES:
        now = time.time_ns() // 1_000_000
        source = {"connector": "postgresql", "name": "shop", "ts_ms": now, "db": "shop", "schema": "public"}
        change = {"before": before, "after": after, "source": source | {"table": "orders"}, "op": op, "ts_ms": now}
        key = keys({"id": (after or before or {})["id"]}, SerializationContext(topic, MessageField.KEY))
        producer.produce(topic, values(change, SerializationContext(topic, MessageField.VALUE)), key)
        if op == "d":
            producer.produce(topic, None, key)
    if producer.flush(30):
        raise SystemExit("the broker did not take every record")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("brokers")
    parser.add_argument("registry", help="the schema registry's URL")
    parser.add_argument("topic")
    parser.add_argument("--register", type=Path, help="only register this schema as the topic's next version")
    arguments = parser.parse_args()
    registry = SchemaRegistryClient({"url": arguments.registry})
    if arguments.register:
        registry.register_schema(f"{arguments.topic}-value", Schema(arguments.register.read_text(), "AVRO"))
    else:
        write(arguments.brokers, arguments.topic, registry)


main()
