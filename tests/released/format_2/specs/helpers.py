from fleet_tables.protos.fleet.trip_pb2 import Trip


def initials(name: str) -> str:
    return "".join(word[0] for word in name.split())


def read_routes(raw: bytes) -> list[Trip]:
    return [Trip(route=line) for line in raw.decode().splitlines()]
