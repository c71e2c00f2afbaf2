def recognize(start: bytes, suffix: str) -> None:
    return None
