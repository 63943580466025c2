"""Start Spark's JVM and connect to it.

PySpark goes through two shell scripts, a launcher JVM and `SparkSubmit`. A local session needs
none of them, so this module starts the gateway server that they end in.
"""

import getpass
import importlib
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_lib.spark_session.java import Java

LOOPBACK = "127.0.0.1"

# What Spark's launcher passes (JavaModuleOptions), less the incubating vector module: only MLlib
# uses it, and asking for it turns off part of class-data sharing.
_OPENED = """java.lang java.lang.invoke java.lang.reflect java.io java.net java.nio java.util
    java.util.concurrent java.util.concurrent.atomic jdk.internal.ref sun.nio.ch sun.nio.cs
    sun.security.action sun.util.calendar"""
OPTIONS = (
    "-XX:+IgnoreUnrecognizedVMOptions",
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED.split()),
    "--add-opens=java.security.jgss/sun.security.krb5=ALL-UNNAMED",
    "--enable-native-access=ALL-UNNAMED",
    "--sun-misc-unsafe-memory-access=allow",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "-Dio.netty.allocator.type=pooled",
    # With Python doing the work, the JVM mostly moves bytes: the optimising compiler and the
    # concurrent collector cost more than they return.
    "-XX:TieredStopAtLevel=1",
    "-XX:ReservedCodeCacheSize=128m",
    "-XX:+UseSerialGC",
    "-Xms256m",
    "-Xmx2g",
    "-XX:MetaspaceSize=256m",  # or loading Spark's classes sets off full collections
    "-XX:-UsePerfData",
    "-Dlog4j2.disableJmx=true",
)

# The names that PySpark looks up without their package (pyspark.java_gateway).
_IMPORTS = """SparkConf api.java.* api.python.* ml.python.* mllib.api.python.* resource.*
    sql.Encoders sql.OnSuccessCall sql.functions sql.classic.* sql.api.python.* sql.hive.*"""

# Py4J would search every jar for these again, several times for each step of each job.
_BUSY = "PairwiseRDD PythonPartitioner PythonRDD PythonUtils SimplePythonFunction"


class SparkFailed(RuntimeError):
    """Java is there, but Spark did not start on it."""


@dataclass(frozen=True)
class Jvm:
    """A running JVM. It ends when this process does, and then deletes `scratch`."""

    process: "subprocess.Popen[bytes]"
    gateway: Any
    scratch: Path


def jars_folder() -> Path:
    """The installed PySpark's jars, found without the cost of importing it."""
    package = importlib.util.find_spec("pyspark")
    if package is None or package.origin is None:
        raise SparkFailed("PySpark is not installed. Run `python3 bootstrap.py doctor`.")
    return Path(package.origin).resolve().with_name("jars")


def command(java: Java, options: Sequence[str]) -> list[str]:
    """Java's command line up to the main class."""
    return [str(java.program), *OPTIONS, *options, "-cp", str(jars_folder() / "*")]


def launch(java: Java, options: Sequence[str] = ()) -> Jvm:
    """Start a JVM whose output and files all go to a new private folder."""
    scratch = Path(tempfile.mkdtemp(prefix="spark-"))
    address, log = scratch / "gateway", scratch / "jvm.log"
    logging = Path(__file__).resolve().with_name("log4j2.properties")
    options = [
        *options,
        # As under SparkSubmit, these also serve a session that the user builds after `stop()`.
        "-Dspark.master=local[*]",
        "-Dspark.app.name=mapreduce-course",
        f"-Djava.io.tmpdir={scratch}",
        f"-Dderby.system.home={scratch}",
        f"-XX:ErrorFile={scratch / 'crash.log'}",
        f"-Dlog4j2.configurationFile={logging.as_uri()}",
    ]
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*command(java, options), "org.apache.spark.api.python.PythonGatewayServer"],
            stdin=subprocess.PIPE,  # the server exits when this pipe closes
            stdout=output,
            stderr=output,
            env=_environment(address),
            # Interrupting a cell signals the kernel's whole process group.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    try:
        importlib.import_module("pyspark")  # this takes about as long as the JVM needs
        while not address.exists():
            if process.poll() is not None:
                said = log.read_text(errors="replace").strip()[-1000:]
                raise SparkFailed(
                    f"Java {java.version} in {java.home} stopped before Spark was up. "
                    f"Run `mrcourse doctor` to test the set-up. Java said:\n{said}"
                )
            time.sleep(0.005)
        gateway = _connect(address)
        gateway.proc = process
        _settle(gateway.jvm, scratch)
    except BaseException:
        process.kill()
        process.wait()
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    return Jvm(process, gateway, scratch)


def _environment(address: Path) -> dict[str, str]:
    # Another Spark's settings must not leak in. Without SPARK_HOME, workers also import the
    # installed PySpark, and not a zip of sources that they would compile at every start.
    foreign = ("SPARK_", "PYSPARK_", "HADOOP_CONF_DIR", "YARN_CONF_DIR")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    path = [*filter(None, sys.path), str(Path(__file__).resolve().parents[2])]
    return kept | {
        "_PYSPARK_DRIVER_CONN_INFO_PATH": str(address),
        "PYSPARK_PYTHON": sys.executable,
        "PYTHONPATH": os.pathsep.join(dict.fromkeys(map(os.path.abspath, path))),
        "PYTHONHASHSEED": "0",
        # With both given, Spark never looks up this machine's name, which may not resolve.
        "SPARK_LOCAL_IP": LOOPBACK,
        "SPARK_LOCAL_HOSTNAME": LOOPBACK,
        "SPARK_USER": _user(),
    }


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container or sandbox may run under an id with no name
        return "spark"


def _connect(address: Path) -> Any:
    from py4j.clientserver import ClientServer, JavaParameters, PythonParameters
    from py4j.java_gateway import java_import

    written = address.read_bytes()  # the port, the secret's length, and the secret
    port, secret = int.from_bytes(written[:4]), written[8:].decode()
    gateway = ClientServer(
        java_parameters=JavaParameters(port=port, auth_token=secret, auto_convert=True),
        python_parameters=PythonParameters(port=0, eager_load=False),
    )
    for name in _IMPORTS.split():
        java_import(gateway.jvm, f"org.apache.spark.{name}")
    java_import(gateway.jvm, "scala.Tuple2")
    for name in _BUSY.split():
        found = getattr(gateway.jvm, f"org.apache.spark.api.python.{name}")
        setattr(gateway.jvm, name, found)
    return gateway


def _settle(jvm: Any, scratch: Path) -> None:
    # The JVM cleans up, because it outlives a kernel that is killed.
    hooks = getattr(jvm, "org.apache.spark.util.ShutdownHookManager")
    hooks.registerShutdownDeleteDir(getattr(jvm, "java.io.File")(str(scratch)))
    # Hadoop's own login fails for a user id with no name.
    users = getattr(jvm, "org.apache.hadoop.security.UserGroupInformation")
    users.setLoginUser(users.createRemoteUser(_user()))
