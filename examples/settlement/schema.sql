create schema ledger;
create schema staging;
create schema reports;

create table ledger.charges (id bigint primary key, day date, amount numeric);
create view reports.march_recon as select id, day, amount from ledger.charges;
