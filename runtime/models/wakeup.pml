/* The run queues and the wake-up, as in scheduler/{queue,idle,search}.rs.
 *
 * Processor 0 readies two goroutines, and then either computes for ever or runs them. The other
 * two start idle. No goroutine may run twice, and none may be left in a queue while a processor
 * sleeps. With -DFAULT a searcher that gives up does not look again, and the check must fail.
 *
 * Every access that this depends on is sequentially consistent in the runtime, or is under a lock.
 */

#define PROCESSORS 3
#define GOROUTINES 2

byte queue[PROCESSORS]; /* a bit for each goroutine */
bool queue_locked[PROCESSORS];
bool is_idle[PROCESSORS];
bool has_gift[PROCESSORS];
bool idle_locked;
byte available, searching;
byte runs[GOROUTINES];

inline acquire(lock) { atomic { !lock -> lock = true } }

/* idle::take_for_search. `taken` is the processor, or 0. */
inline take_for_search(first, second) {
  acquire(idle_locked);
  taken = (is_idle[first] -> first : (is_idle[second] -> second : 0));
  if
  :: atomic { taken != 0 && searching == 0 -> searching = 1 };
     is_idle[taken] = false; available--
  :: atomic { taken == 0 || searching != 0 -> taken = 0 }
  fi;
  idle_locked = false
}

inline wake_one() {
  if
  :: available != 0 ->
     if
     :: searching == 0 ->
        take_for_search(1, 2);
        if :: taken != 0 -> has_gift[taken] = true :: else fi
     :: else
     fi
  :: else
  fi
}

/* RunQueue::pop and RunQueue::steal. `found` is the goroutine's bit, or 0. */
inline take_from(owner) {
  found = 0;
  if
  :: queue[owner] != 0 ->
     acquire(queue_locked[owner]);
     held = queue[owner];
     found = (held & 1 -> 1 : held);
     queue[owner] = held - found;
     queue_locked[owner] = false
  :: else
  fi
}

inline run_found() { runs[found - 1]++; assert(runs[found - 1] == 1) }

active proctype producer() {
  byte bit_of = 1, taken, held, found;
  atomic { is_idle[1] = true; is_idle[2] = true; available = 2 };
  do
  :: bit_of <= GOROUTINES ->
     acquire(queue_locked[0]);
     held = queue[0];
     queue[0] = held | bit_of;
     queue_locked[0] = false;
     wake_one();
     bit_of++
  :: else -> break
  od;
  do
  :: take_from(0); if :: found != 0 -> run_found() :: else -> break fi
  :: break
  od
}

active [2] proctype worker() {
  byte taken, held, found;
  bool has_work;
end_asleep:
  has_gift[_pid] -> has_gift[_pid] = false;
search:
  take_from(0);
  if
  :: found != 0 ->
     /* The goroutine that it found may compute for ever, so another must take over the search. */
     searching--; wake_one(); run_found()
  :: else ->
     acquire(idle_locked); is_idle[_pid] = true; available++; idle_locked = false;
     searching--;
#ifndef FAULT
     acquire(queue_locked[0]); has_work = queue[0] != 0; queue_locked[0] = false;
#endif
     if
     :: has_work ->
        take_for_search(_pid, 3 - _pid);
        if
        :: taken == _pid -> goto search
        :: taken == 3 - _pid -> has_gift[taken] = true
        :: else
        fi
     :: else
     fi;
     goto end_asleep
  fi
}

active proctype at_rest() {
  timeout -> assert(queue[0] == 0 || available == 0)
}
