/* A fixed Lua workload: tables, sorting, strings, closures, coroutines, errors and the collector.
   It prints its results, so two builds can be compared by their output. */
#include <stdio.h>
#include "lauxlib.h"
#include "lualib.h"

int main(void) {
  static const char script[] =
      "local numbers, seed = {}, 7\n"
      "for i = 1, 40000 do seed = (seed * 1103515245 + 12345) & 0x7fffffff; numbers[i] = seed % 100003 end\n"
      "table.sort(numbers, function(a, b) return a > b end)\n"
      "print(numbers[1], numbers[20000], numbers[40000])\n"
      "local words = {}\n"
      "for i = 1, 20000 do words[i] = string.format('%x-%5.2f', numbers[i], i / 7) end\n"
      "local text, replaced = table.concat(words, ' '):gsub('(%a+)(%d)', '%2%1')\n"
      "print(#text, replaced, text:sub(1000, 1030):upper(), utf8.char(955, 8364))\n"
      "local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end\n"
      "local squares = coroutine.wrap(function() for i = 1, math.huge do coroutine.yield(i * i) end end)\n"
      "local sum = 0; for _ = 1, 20000 do sum = sum + squares() // 3 end\n"
      "print(fib(24), sum, math.maxinteger + 1 == math.mininteger, -7 % 3, 2^53 | 0)\n"
      "local Vector = {}; Vector.__add = function(a, b) return setmetatable({a[1] + b[1]}, Vector) end\n"
      "local total = setmetatable({0}, Vector); for i = 1, 50000 do total = total + {i} end\n"
      "local caught = 0; for i = 1, 5000 do if not pcall(error, {i}) then caught = caught + 1 end end\n"
      "collectgarbage()\n"
      "print(total[1], caught, load(string.dump(load('return 6 * 7')))(), string.unpack('<i3', '\\1\\2\\255'))\n";
  lua_State *state = luaL_newstate();
  luaL_openlibs(state);
  if (luaL_dostring(state, script)) {
    fprintf(stderr, "lua: %s\n", lua_tostring(state, -1));
    return 1;
  }
  lua_close(state);
  return 0;
}
