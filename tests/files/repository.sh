#!/bin/sh
# Git makes, packs and clones a repository, and Perl reads it through a pipe.
set -e
export HOME="$PWD" GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_DATE='2001-02-03 04:05:06Z' GIT_COMMITTER_DATE='2001-02-03 04:05:06Z'
git config --global user.name Name
git config --global user.email name@example.org
git init -q -b main first
for count in 100 2000; do
  seq "$count" > first/numbers
  git -C first add numbers
  git -C first commit -q -m "Count to $count"
done
git -C first gc -q
git clone -q "file://$PWD/first" second
git -C second fsck
perl -e 'open my $log, "-|", qw(git -C second log --stat) or die; print grep /\S/, <$log>; close $log or die'
