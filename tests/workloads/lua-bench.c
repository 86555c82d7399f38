// Keeps the Lua interpreter busy with calls, tables, strings, closures and coroutines, and prints checksums.
#include <stdio.h>

#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"

static const char script[] =
    "local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end\n"
    "local seed, numbers = 1, {}\n"
    "for i = 1, 200000 do seed = (seed * 1103515245 + 12345) % 2147483648; numbers[i] = seed end\n"
    "table.sort(numbers, function(a, b) return a < b end)\n"
    "local words = {}\n"
    "for i = 1, 200000 do words[i] = string.format('w%x', numbers[i] % 50000) end\n"
    "local counts, distinct = {}, 0\n"
    "for word in table.concat(words, ' '):gmatch('%w+') do\n"
    "  if not counts[word] then distinct = distinct + 1 end\n"
    "  counts[word] = (counts[word] or 0) + 1\n"
    "end\n"
    "local function tree(d) if d == 0 then return {} end return {tree(d - 1), tree(d - 1)} end\n"
    "local function size(t) return t[1] and 1 + size(t[1]) + size(t[2]) or 1 end\n"
    "local nodes, sum = 0, 0\n"
    "for _ = 1, 20 do nodes = nodes + size(tree(14)) end\n"
    "for i in coroutine.wrap(function() for i = 1, 500000 do coroutine.yield(i) end end) do\n"
    "  sum = sum + i % 7\n"
    "end\n"
    "print(fib(31), numbers[1000], distinct, nodes, sum)\n";

int main(void) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  int failed = luaL_dostring(lua, script);
  if (failed) fprintf(stderr, "%s\n", lua_tostring(lua, -1));
  lua_close(lua);
  return failed;
}
