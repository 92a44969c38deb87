// Fills, indexes and queries an in-memory SQLite database: large, branchy code.
#include <sqlite3.h>
#include <stdio.h>

static int print_row(void* unused, int n, char** values, char** names) {
  for (int i = 0; i < n; i++) printf("%s%c", values[i] ? values[i] : "null", i + 1 < n ? '|' : '\n');
  return 0;
}

int main(void) {
  sqlite3* db;
  if (sqlite3_open(":memory:", &db)) return 1;
  return sqlite3_exec(db,
                      "create table t(id integer primary key, k integer, name text);"
                      "with recursive n(i) as (select 1 union all select i + 1 from n where i < 100000)"
                      "  insert into t select i, i * 7919 % 10007, printf('item-%x', i * 2654435761 % 1000003) from n;"
                      "create index by_k on t(k); create index by_name on t(name);"
                      "select k % 5, count(*), max(name) from t group by 1;"
                      "select count(*), sum(b.id % 13) from t a join t b on a.k = b.k where a.id < 20000;",
                      print_row, NULL, NULL);
}
