from redis_server import redis_socket  # noqa: F401
