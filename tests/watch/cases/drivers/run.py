import asyncio
import sys

from app import jobs

url = sys.argv[1]
jobs.with_sqlite()
asyncio.run(jobs.with_aiosqlite())
jobs.with_psycopg(url)
asyncio.run(jobs.with_async_psycopg(url))
jobs.with_psycopg2(url)
asyncio.run(jobs.with_asyncpg(url))
