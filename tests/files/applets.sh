#!/bin/sh
# BusyBox's applets at work on files, pipes and archives. Its own shell runs this.
set -e
mkdir -p tree/a/b copy
seq 1 20000 > tree/numbers
printf 'pear\napple\npear\n' > tree/a/fruit
ln -s ../fruit tree/a/b/link
ln tree/numbers tree/a/same
touch -d '2001-02-03 04:05:06' tree/a/fruit
tar -c tree | gzip | gunzip | tar -x -C copy
diff -r tree copy/tree
cp -a tree again
mv again/a again/moved
find again copy | sort | xargs stat -c '%n %F %a %h'
stat -c %Y again/moved/fruit
sort tree/a/b/link | uniq -c | tee counts | sed s/pear/plum/
sed -i 1d counts
cat counts /dev/stdin < tree/a/fruit
dd if=tree/numbers bs=1 skip=100 count=11 2> /dev/null
yes | head -n 50000 | md5sum
mkfifo fifo
tail -n 2 < fifo &
cat tree/numbers > fifo
wait
realpath tree/a/b/link | sed 's|.*/tree|tree|'
rm -r tree copy again
ls
