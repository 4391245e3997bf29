"""Detects whether a path is on a network share."""

import sys
from pathlib import Path, PurePath

NETWORK_FILE_SYSTEMS = frozenset(
    "9p afpfs afs beegfs ceph cifs davfs drvfs gfs2 glusterfs gpfs gvfsd-fuse lustre ncpfs nfs "  # noqa: SIM905
    "nfs4 ocfs2 prl_fs rclone smb3 smbfs sshfs vboxsf virtiofs vmhgfs-fuse webdav".split()
)
"""The types of network file system, without a leading `fuse.`.

A virtual machine's shared folders count too.
"""


def is_on_network(path: Path) -> bool:
    """Return whether other machines may open this path, and so cannot share memory through it."""
    path = path.resolve()  # on Windows, this turns a mapped drive into its UNC path
    if sys.platform == "win32":
        return _is_unc(path)
    if _is_on_root_device(path):  # the usual case, which spares a cold search the import
        return False
    import psutil

    mounts = {Path(each.mountpoint): each.fstype for each in psutil.disk_partitions(all=True)}
    nearest = next((mounts[each] for each in (path, *path.parents) if each in mounts), "")
    return nearest.removeprefix("fuse.") in NETWORK_FILE_SYSTEMS


def _is_unc(path: PurePath) -> bool:
    return path.drive.startswith("\\\\") and not path.drive.endswith(":")  # `\\?\C:` is local


def _is_on_root_device(path: Path) -> bool:
    try:
        return path.stat().st_dev == Path("/").stat().st_dev
    except OSError:
        return False
