// Fills, compacts and reads a LevelDB database that lives in memory, and prints a checksum.
#include <cstdio>
#include <memory>
#include <string>

#include "helpers/memenv/memenv.h"
#include "leveldb/db.h"
#include "leveldb/env.h"

static std::string key(unsigned number) { return std::to_string(number * 2654435761u % 1000003); }

int main() {
  std::unique_ptr<leveldb::Env> memory(leveldb::NewMemEnv(leveldb::Env::Default()));
  leveldb::Options options;
  options.env = memory.get();
  options.create_if_missing = true;
  leveldb::DB *opened;
  if (!leveldb::DB::Open(options, "/db", &opened).ok()) return 1;
  std::unique_ptr<leveldb::DB> db(opened);

  for (unsigned i = 0; i < 150000; i++) db->Put({}, key(i), std::string(20 + i % 50, 'a' + i % 26));
  db->CompactRange(nullptr, nullptr);
  size_t sum = 0;
  std::string value;
  for (unsigned i = 0; i < 150000; i += 2)
    if (db->Get({}, key(i), &value).ok()) sum += value.size();
  std::unique_ptr<leveldb::Iterator> rows(db->NewIterator({}));
  for (rows->SeekToFirst(); rows->Valid(); rows->Next()) sum = sum * 31 + rows->value()[0];
  std::printf("%zu\n", sum);
}
