// An interpreter and two parsers.
#include "driver.h"

#define JSMN_PARENT_LINKS
#include <expat.h>
#include <jsmn.h>
#include <lauxlib.h>
#include <lualib.h>
#include <string.h>

static void time_script(const char *script) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  lua_pushstring(lua, random_text(50000));
  lua_setglobal(lua, "text");
  while (again()) {
    require(luaL_dostring(lua, script) == LUA_OK);
    keep(lua_tointeger(lua, -1));
    lua_settop(lua, 0);
  }
  lua_close(lua);
}

KERNEL(lua_patterns, "lua", 36) { time_script("return #text:gsub('(%a+) (%a+)', '%2 %1'):upper()"); }

KERNEL(lua_objects, "lua", 10) {
  time_script("local Point = {} Point.__index = Point "
              "function Point:moved(d) return setmetatable({x = self.x + d, y = self.y ~ d}, Point) end "
              "local p = setmetatable({x = 0, y = 0}, Point) "
              "for i = 1, 20000 do p = p:moved(text:byte(i)) end return p.x + p.y");
}

static void opened(void *data, const char *name, const char **attributes) { keep(name[0] + !attributes[0]); }

static void read_text(void *data, const char *text, int size) { keep(size); }

KERNEL(expat_parse, "expat", 44) {
  const char *text = random_xml(200000);
  while (again()) {
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetStartElementHandler(parser, opened);
    XML_SetCharacterDataHandler(parser, read_text);
    require(XML_Parse(parser, text, strlen(text), 1) == XML_STATUS_OK);
    XML_ParserFree(parser);
  }
}

KERNEL(jsmn_tokens, "jsmn", 140) {
  const char *text = random_json(200000);
  jsmntok_t *tokens = zeroed(50000 * sizeof *tokens);
  while (again()) {
    jsmn_parser parser;
    jsmn_init(&parser);
    int count = jsmn_parse(&parser, text, strlen(text), tokens, 50000);
    require(count > 0);
    keep_bytes(tokens, count * sizeof *tokens);
  }
}
