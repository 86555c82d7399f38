"""Other people's projects, each pinned as a published crate, and how to run their own tests."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from subprocess import CompletedProcess

from lvtools import corpus
from lvtools.builds import RUN_SETTINGS, Build
from lvtools.process import run

_CPU_SECONDS = 600


@dataclass(frozen=True)
class Project:
    """A crate; or with a `recipe`, the C or C++ project in its folder `inside`."""

    name: str
    version: str
    crate: str = ""
    inside: str = "."
    recipe: str = ""
    """A shell script that builds with `cc` and `c++`, and starts each test with `$RUN`."""
    aarch64: bool = False

    def test(self, build: Build, scratch: Path) -> CompletedProcess[str]:
        """Builds a copy under `scratch`, and runs the tests."""
        copy = shutil.copytree(
            corpus.crate(self.crate or self.name, self.version) / self.inside, scratch / "copy"
        )
        build, env = replace(build, aarch64=self.aarch64), RUN_SETTINGS.copy()
        if self.recipe:
            for language in ("cc", "c++"):
                (scratch / language).write_text(
                    f'#!/bin/sh\nexec {shlex.join(build.compiler(language))} -w "$@"\n'
                )
                (scratch / language).chmod(0o755)
            env |= {"PATH": f"{scratch}:{os.environ['PATH']}", "RUN": shlex.join(build.emulator())}
        # Documentation tests are built by rustdoc, without the command.
        script = self.recipe or shlex.join(build.cargo("test", "--tests", "--target-dir=target"))
        result = run("sh", "-ec", f"ulimit -t {_CPU_SECONDS}\n{script}", cwd=copy, env=env, check=False)
        if not (self.recipe or result.returncode or re.search(r"ok\. [1-9]\d* passed", result.stdout)):
            result.returncode, result.stderr = 1, "no test ran"
        return result


_BZIP2 = """
cc blocksort.c huffman.c crctable.c randtable.c compress.c decompress.c bzlib.c bzip2.c -o bzip2
for n in 1 2 3; do
  $RUN ./bzip2 -$n <sample$n.ref | cmp - sample$n.bz2
  for small in '' -s; do $RUN ./bzip2 -d $small <sample$n.bz2 | cmp - sample$n.ref; done
done
"""

_EXPAT = """
printf '#define %s\\n' 'BYTEORDER 1234' HAVE_MEMMOVE 'XML_CONTEXT_BYTES 1024' XML_DTD XML_NS >expat_config.h
cc -DHAVE_EXPAT_CONFIG_H -I. -Ilib lib/xmlparse.c lib/xmlrole.c lib/xmltok.c tests/*.c -o runtests
$RUN ./runtests
"""

_ONIGURUMA = """
sed -E 's/#cmakedefine (SIZEOF_INT).*/#define \\1 4/; s/#cmakedefine (SIZEOF_\\w+).*/#define \\1 8/
        s/#cmakedefine (HAVE_\\w+).*/#define \\1 1/; /#cmakedefine/d' src/config.h.cmake.in >src/config.h
cd src
cc -c regexec.c regerror.c regparse.c regcomp.c regenc.c regsyntax.c regversion.c st.c onig_init.c \\
  ascii.c utf8.c unicode.c unicode_*_key.c
for test in utf8 syntax options back; do cc -I. ../test/test_$test.c *.o -o check; $RUN ./check; done
"""

_XZ = """
cd xz-5.2
set -- -std=c99 -DHAVE_CONFIG_H -I.. -Isrc/common $(printf -- '-I%s ' src/liblzma/*/)
cc "$@" -c src/common/tuklib_*mem.c src/common/tuklib_cpucores.c \\
  $(find src/liblzma -name '*.c' ! -name '*tablegen.c' ! -name '*_small.c')
for test in check filter_flags block_header index stream_flags; do
  cc "$@" tests/test_$test.c *.o -pthread -o check; $RUN ./check
done
"""

_SNAPPY = """
sed -E 's/\\$\\{\\w+\\}/1/' snappy-stubs-public.h.in >snappy-stubs-public.h
sed -i 's/(run_microbenchmarks, true/(run_microbenchmarks, false/' snappy-test.cc
c++ -std=c++11 -DHAVE_SYS_TIME_H -DHAVE_SYS_RESOURCE_H -DHAVE_UNISTD_H -DHAVE_BUILTIN_CTZ *.cc -o unittest
$RUN ./unittest
"""

_LEVELDB = """
set -- -std=c++11 -DLEVELDB_PLATFORM_POSIX -DLEVELDB_IS_BIG_ENDIAN=0 -I. -Iinclude
cat db/log_reader.cc db/log_writer.cc >log.cc
(cd util; cat arena.cc bloom.cc cache.cc coding.cc crc32c.cc env.cc hash.cc logging.cc status.cc) >util.cc
c++ "$@" -c log.cc util.cc util/env_posix.cc util/filter_policy.cc util/testharness.cc
for test in util/bloom util/cache util/coding util/logging db/log; do
  c++ "$@" ${test}_test.cc *.o -pthread -o check; $RUN ./check
done
"""

PROJECTS = (
    Project("heck", "0.5.0"),
    Project("itoa", "1.0.11"),
    Project("json", "0.12.4"),
    Project("lexopt", "0.3.0"),
    Project("rustc-demangle", "0.1.24"),
    Project("scopeguard", "1.2.0"),
    Project("semver", "1.0.23"),
    Project("shlex", "1.3.0"),
    Project("strsim", "0.11.1"),
    Project("xmlparser", "0.13.6"),
    Project("bzip2", "0.1.11", "bzip2-sys", "bzip2-1.0.8", _BZIP2),
    Project("bzip2-aarch64", "0.1.11", "bzip2-sys", "bzip2-1.0.8", _BZIP2, aarch64=True),
    Project("expat", "2.1.6", "expat-sys", "expat", _EXPAT),
    Project("oniguruma", "69.8.1", "onig_sys", "oniguruma", _ONIGURUMA),
    Project("xz", "0.1.20", "lzma-sys", ".", _XZ),
    Project("snappy", "2.0.9", "leveldb-sys", "deps/snappy-1.1.7", _SNAPPY),
    Project("leveldb", "2.0.9", "leveldb-sys", "deps/leveldb-1.22", _LEVELDB),
)
