#!/bin/busybox sh
# The guest's first process. Its root is the host's, read-only, under a layer that lives in memory.
/bin/busybox --install -s /bin
set -e
mkdir /host /layer /new
for module in /modules/*; do insmod "$module"; done
mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000,ro,cache=loose host /host
mount -t tmpfs tmpfs /layer
mkdir /layer/upper /layer/work
mount -t overlay -o lowerdir=/host,upperdir=/layer/upper,workdir=/layer/work overlay /new
mount -t proc proc /new/proc
mount -t sysfs sysfs /new/sys
mount -t devtmpfs devtmpfs /new/dev
mount -t tmpfs tmpfs /new/run
mkdir -p /new/dev/pts /new/dev/shm
mount -t devpts devpts /new/dev/pts
mount -t tmpfs tmpfs /new/dev/shm
ln -s /proc/self/fd /new/dev/fd
ip link set lo up
cp /bin/busybox /new/run/busybox
cp /new/sys/firmware/qemu_fw_cfg/by_name/opt/rig/start/raw /new/run/start
# The shell stays as process 1, to reap orphans.
exec switch_root /new /run/busybox sh /run/start
