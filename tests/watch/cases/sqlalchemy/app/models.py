from contextlib import asynccontextmanager, contextmanager

from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Base(DeclarativeBase):
    pass


class Job(Base):
    __tablename__ = "jobs"
    id: Mapped[int] = mapped_column(primary_key=True)
    status: Mapped[str] = mapped_column(default="PENDING")


class Queue(Base):
    __tablename__ = "queues"
    id: Mapped[int] = mapped_column(primary_key=True)


class Run(Base):
    __tablename__ = "runs"
    id: Mapped[int] = mapped_column(primary_key=True)
    status: Mapped[str] = mapped_column(default="PENDING")
    version: Mapped[int] = mapped_column()
    __mapper_args__ = {"version_id_col": version}


@contextmanager
def committing(sessions):
    with sessions() as session:
        yield session
        session.commit()


@asynccontextmanager
async def committing_async(sessions):
    async with sessions() as session, session.begin():
        yield session


class UnitOfWork:
    def __init__(self, sessions):
        self.session = sessions()

    def __enter__(self):
        return self.session

    def __exit__(self, *failure):
        self.commit()

    def commit(self):
        self.session.commit()
        self.session.close()
