def recognize(*_: object) -> None:
    return None
