insert into ledger.charges
select id, date '2026-03-01' + id % 31, id % 500 from generate_series(1, 70000) as id;
