import subprocess
import sysconfig

from support.program import ROOT


def test_every_source_compiles_for_aarch64(tmp_path):
    # The libraries' headers are the same on both processors; glibc's come with the cross compiler.
    headers = ["/usr/include", f"/usr/include/{sysconfig.get_config_var('MULTIARCH')}"]
    headers += ["/usr/include/uchardet"]
    flags = ["-std=c11", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-D_GNU_SOURCE"]
    flags += ["-DNCURSES_WIDECHAR=1", '-DABSCOPE_RELEASE="0"', f"-I{ROOT}/src", f"-I{ROOT}/include"]
    flags += [f"-idirafter{folder}" for folder in headers]
    sources = sorted((ROOT / "src").rglob("*.c"))
    assert sources
    for source in sources:
        command = ["aarch64-linux-gnu-gcc", *flags, "-c", source, "-o", tmp_path / "out.o"]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
