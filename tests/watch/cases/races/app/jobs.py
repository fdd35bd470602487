"""Workers and cancels. A worker calls `pause` between its read and its write."""

READ = "SELECT status FROM {} WHERE id = 1"
FINISH = "UPDATE {} SET status = 'SUCCESS' WHERE id = 1"
CANCEL = "UPDATE {} SET status = 'CANCELLED'{} WHERE id = 1 AND status = 'RUNNING'"
SWAP = "UPDATE {}_lease SET holder = '{}' WHERE id = 1 AND holder = 'nobody'"
LOCK = "SELECT id FROM {}_lease WHERE id = 1 FOR UPDATE"
UPSERT = "INSERT INTO {} (id, status) VALUES (1, 'SUCCESS') ON CONFLICT (id) DO UPDATE SET"


def work(db, table, pause, *, begin="BEGIN", first=(), read=READ, write=FINISH):
    db.execute(begin)
    for statement in first:
        if db.execute(statement.format(table, "worker")).rowcount == 0:
            return
    if read and db.execute(read.format(table)).fetchone()[0] != "RUNNING":
        return
    pause()
    for statement in write.split("; "):
        db.execute(statement.format(table, table))
    db.commit()


def cancel(db, table, *, first=(), also=""):
    db.execute("BEGIN")
    for statement in first:
        db.execute(statement.format(table, "cancel"))
    count = db.execute(CANCEL.format(table, also)).rowcount
    db.execute("COMMIT")
    return count
