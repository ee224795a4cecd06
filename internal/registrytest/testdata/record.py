"""Prints, as JSON, the records that confluent-kafka's serialisers write.

Usage: record.py REGISTRY_URL SCRATCH_DIR
"""

import base64
import importlib
import json
import site
import sys
import uuid
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

from confluent_kafka import schema_registry
from confluent_kafka.schema_registry import Schema, SchemaReference
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2
from grpc_tools import protoc

client = schema_registry.SchemaRegistryClient({"url": sys.argv[1]})
scratch = Path(sys.argv[2])
records: dict[str, Any] = {}
IN_HEADER = {"schema.id.serializer": schema_registry.header_schema_id_serializer}
NOON = datetime(2024, 5, 8, 13, 56, 0, 123456, tzinfo=UTC)


def encode(data: bytes | None) -> str | None:
    return None if data is None else base64.b64encode(data).decode()


def write(name: str, value: tuple[Any, Any], key: tuple[Any, Any] | None = None) -> None:
    """Records a value and a key, each a serialiser and its input, for a topic of that name."""
    headers: list[Any] = []
    records[name] = {
        field.value: encode(part[0](part[1], SerializationContext(name, field, headers)))
        for field, part in ((MessageField.KEY, key), (MessageField.VALUE, value))
        if part
    }
    records[name]["headers"] = {header: encode(data) for header, data in headers}


def record(name: str, **fields: Any) -> dict[str, Any]:
    return {"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields.items()]}


def avro(schema: Any, conf: Any = None) -> Any:
    return AvroSerializer(client, json.dumps(schema), conf=conf)


def write_avro(name: str, **fields: tuple[Any, Any]) -> None:
    schema = record("shop.Sample", **{n: t for n, (t, _) in fields.items()})
    write(name, (avro(schema), {n: v for n, (_, v) in fields.items()}))


def logical(base: str, name: str, **more: Any) -> dict[str, Any]:
    return {"type": base, "logicalType": name, **more}


def connect(base: str, name: str, **parameters: str) -> dict[str, Any]:
    return {"type": base, "connect.version": 1, "connect.name": name, "connect.parameters": parameters}


def write_avro_types() -> None:
    write_avro(
        "avro-plain",
        none=("null", None),
        yes=("boolean", True),
        small=("int", -(2**31)),
        large=("long", 2**63 - 1),
        single=("float", 0.1),
        double=("double", 1e21),
        nan=("double", float("nan")),
        text=("string", 'a "b"\n密'),
        data=("bytes", b"\xff\x00"),
        pair=({"type": "fixed", "name": "Pair", "size": 2}, b"ab"),
        status=({"type": "enum", "name": "Status", "symbols": ["OPEN", "PAID"]}, "PAID"),
        again=("Status", "OPEN"),
        empty=({"type": "array", "items": "int"}, []),
        mixed=({"type": "array", "items": ["null", "long", "string"]}, [None, 7, "x"]),
        counts=({"type": "map", "values": ["null", "int"]}, {"a": 1, "b": None}),
        chain=(record("Link", n="int", rest=["null", "shop.Link"]), {"n": 1, "rest": {"n": 2, "rest": None}}),
    )
    wide = logical("bytes", "decimal", precision=38, scale=9)
    write_avro(
        "avro-logical",
        price=(logical("bytes", "decimal", precision=10, scale=2), Decimal("1.10")),
        wide=(wide, Decimal("-12345678901234567890.123456789")),
        tiny=(["null", wide], Decimal("-0.000000005")),
        whole=(logical("fixed", "decimal", precision=9) | {"name": "Whole", "size": 4}, Decimal(-128)),
        day=(logical("int", "date"), date(1969, 12, 31)),
        time_ms=(logical("int", "time-millis"), time(3, 4, 5, 6000)),
        time_us=(logical("long", "time-micros"), time(23, 59, 59, 999999)),
        at_ms=(logical("long", "timestamp-millis"), -1),
        at_us=(logical("long", "timestamp-micros"), NOON),
        at_ns=(logical("long", "timestamp-nanos"), 1715176560123456789),
        local=(logical("long", "local-timestamp-millis"), 1715176560000),
        id=(logical("string", "uuid"), uuid.UUID(int=1)),
        packed_id=(logical("fixed", "uuid") | {"name": "Id", "size": 16}, uuid.UUID(int=255).bytes),
        span=(logical("fixed", "duration") | {"name": "Span", "size": 12}, b"\1\0\0\0\2\0\0\0\3\0\0\0"),
        big=(logical("bytes", "big-decimal"), b"\x04\x30\x39\x06"),
        unknown=(logical("long", "fortnights"), 3),
        misplaced=(logical("string", "date"), "soon"),
    )
    variable = record("io.debezium.data.VariableScaleDecimal", scale="int", value="bytes")
    write_avro(
        "avro-connect",
        day=(connect("int", "io.debezium.time.Date"), 19851),
        time_us=(connect("long", "io.debezium.time.MicroTime"), -838 * 3600 * 10**6),
        at_ms=(connect("long", "io.debezium.time.Timestamp"), 1715176560123),
        at_us=(["null", connect("long", "io.debezium.time.MicroTimestamp")], 1715176560123456),
        zoned=(connect("string", "io.debezium.time.ZonedTimestamp"), "2024-05-08T13:56:00Z"),
        size=(connect("string", "io.debezium.data.Enum", allowed="S,M"), "M"),
        any_scale=(variable | {"connect.name": variable["name"]}, {"scale": 3, "value": b"\x30\x39"}),
        again=(variable["name"], {"scale": -2, "value": b"\x07"}),
        price=(connect("bytes", "org.apache.kafka.connect.data.Decimal", scale="2"), b"\x04\xe2"),
        stamp=(connect("long", "org.apache.kafka.connect.data.Timestamp"), 0),
    )


def register(subject: str, schema: Any, kind: str, *references: SchemaReference) -> Schema:
    defined = Schema(json.dumps(schema), kind, list(references))
    client.register_schema(subject, defined)
    return defined


def write_avro_framings() -> None:
    order = record("shop.Order", id="long", text="string")
    value = {"id": 7, "text": "tea"}
    write("avro-key", (avro(order), value), (avro(record("shop.Key", id="long")), {"id": 100000}))
    write("avro-header", (avro(order, IN_HEADER), value), (avro("string", IN_HEADER), "order-7"))
    register("shop.Country", {"type": "enum", "name": "shop.Country", "symbols": ["NO", "SE"]}, "AVRO")
    address = record("shop.Address", country="shop.Country")
    register("shop.Address", address, "AVRO", SchemaReference("shop.Country", "shop.Country", 1))
    parcel = record("shop.Parcel", to="shop.Address", back=["null", "shop.Address"])
    referring = Schema(json.dumps(parcel), "AVRO", [SchemaReference("shop.Address", "shop.Address", 1)])
    write("avro-references", (AvroSerializer(client, referring), {"to": {"country": "SE"}, "back": {"country": "NO"}}))


def write_json() -> None:
    address = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    register("address.json", address, "JSON")
    order = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Order",
        "type": "object",
        "properties": {"id": {"type": "integer"}, "to": {"$ref": "address.json"}},
        "required": ["id", "to"],
    }
    schema = Schema(json.dumps(order), "JSON", [SchemaReference("address.json", "address.json", 1)])
    key = JSONSerializer(json.dumps({"title": "Key", "type": "string"}), client)
    write("json", (JSONSerializer(schema, client), {"id": 2**63 + 1, "to": {"city": "Oslo"}}), (key, "order-7"))


def compile_protobuf() -> Any:
    known = descriptor_pb2.FileDescriptorSet()
    decimal = importlib.import_module("confluent_kafka.schema_registry.confluent.type.decimal_pb2")
    decimal.DESCRIPTOR.CopyToProto(known.file.add())
    (scratch / "known.pb").write_bytes(known.SerializeToString())
    includes = [Path(__file__).parent, Path(protoc.__file__).parent / "_proto", *site.getsitepackages()]
    flags = [f"--descriptor_set_in={scratch}/known.pb", f"--python_out={scratch}", *(f"-I{d}" for d in includes)]
    if protoc.main(["protoc", *flags, "shop/order.proto", "shop/address.proto"]):
        sys.exit("protoc failed")
    sys.path += [str(scratch), str(Path(schema_registry.__file__).parent)]
    return importlib.import_module("shop.order_pb2")


def write_protobuf() -> None:
    shop = compile_protobuf()
    order = shop.Order(
        order_id=2**63 - 1,
        serial=2**64 - 1,
        status="PAID",
        total={"value": b"\xfb\x1e", "precision": 4, "scale": 2},
        placed_at=NOON,
        valid_for={"seconds": -1, "nanos": -500000000},
        due={"year": 2024, "month": 5, "day": 9},
        slot={"hours": 9, "minutes": 30},
        fee={"currency_code": "NOK", "units": 3},
        points={"value": 2**53 + 1},
        extra={"a": [1.5, None, True, {"b": "c"}]},
        address={"city": "Oslo"},
        lines=[{"sku": "tea", "count": -2}, {}],
        notes={1: "one"},
        coupon="",
        token=b"\xff",
        weight=0.1,
    )
    orders, key = ProtobufSerializer(shop.Order, client), shop.OrderKey(order_id=7)
    write("protobuf", (orders, order), (ProtobufSerializer(shop.OrderKey, client), key))
    write("protobuf-empty", (orders, shop.Order()))
    line = shop.Order.Line(sku="jam", count=1)
    write("protobuf-nested", (ProtobufSerializer(shop.Order.Line, client), line))
    write("protobuf-header", (ProtobufSerializer(shop.Order.Line, client, conf=IN_HEADER), line))


write_avro_types()
write_avro_framings()
write_json()
write_protobuf()
json.dump(records, sys.stdout)
