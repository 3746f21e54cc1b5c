/* Stopping the world, as in scheduler/{world,kernel}.rs.
 *
 * Three threads change the heap, make system calls and stop the world, in any order. While one has
 * stopped it, no other may touch the heap, and every paused thread must be woken. With -DFAULT a
 * thread that comes back from the kernel does not look at the flag, and the check must fail.
 */

#define THREADS 3
#define STEPS 2

mtype = { running, resting, in_kernel };
mtype state[THREADS] = resting;
bool stopping, is_stopped;
byte news, asleep, mutating;
bool sleeps[THREADS];

inline pause() {
  state[_pid] = resting;
  do
  :: seen = news;
     if :: !stopping -> break :: else fi;
     asleep++;
     atomic { sleeps[_pid] = news == seen }; /* the futex */
     !sleeps[_pid];
     asleep--
  od;
  state[_pid] = running
}

inline pause_if_stopping() {
  do :: stopping -> pause() :: else -> break od
}

active [THREADS] proctype thread() {
  byte seen, steps, other;
  bool was_stopping;
  state[_pid] = running;
  pause_if_stopping();
  do
  :: steps == STEPS -> break
  :: else ->
     steps++;
     mutating++; assert(!is_stopped); mutating--;
     if
     :: pause_if_stopping()
     :: state[_pid] = in_kernel;
        state[_pid] = running;
#ifndef FAULT
        pause_if_stopping()
#endif
     :: steps == 1 ->
        do
        :: atomic { was_stopping = stopping; stopping = true };
           if :: was_stopping -> pause() :: else -> break fi
        od;
        do
        :: other < THREADS -> other == _pid || state[other] != running; other++
        :: else -> break
        od;
        is_stopped = true; assert(mutating == 0); is_stopped = false;
        stopping = false;
        news++;
        if
        :: asleep != 0 -> atomic { sleeps[0] = false; sleeps[1] = false; sleeps[2] = false }
        :: else
        fi
     fi
  od;
  state[_pid] = resting
}
