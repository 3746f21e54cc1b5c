// Joins the runtime to libc. It is compiled into each program that has C in it.

#define _GNU_SOURCE
#include <errno.h>
#include <grp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// Mirrors environmentChange in package syscall.
struct change {
	struct { const char *data; size_t length; } key, value;
	bool removes;
};

// Mirrors Libc in the runtime.
struct services {
	int (*start_thread)(void *record, void *work);
	void (*watch_thread)(void);
	long (*on_all_threads)(long number, const long *arguments);
	int (*change_environment)(const struct change *);
};

void rt_c_start(void *process_block, const struct services *);
void rt_c_thread(void *record, void *work);
void rt_c_thread_ends(void);
void rt_c_call_back(void *code, void *frame);

static void *begin_thread(void *start) {
	void *record = ((void **)start)[0], *work = ((void **)start)[1];
	free(start);
	rt_c_thread(record, work);
	return NULL;
}

static int start_thread(void *record, void *work) {
	void **start = malloc(2 * sizeof *start);
	if (start == NULL) return ENOMEM;
	start[0] = record;
	start[1] = work;
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_t thread;
	int error;
	// The kernel refuses a new thread while another is in execve.
	for (int tries = 1; (error = pthread_create(&thread, &attributes, begin_thread, start)) == EAGAIN && tries < 20; tries++)
		usleep(1000 * tries);
	pthread_attr_destroy(&attributes);
	return error;
}

static pthread_key_t watched;

static void thread_ends(void *value) {
	(void)value;
	rt_c_thread_ends();
}

static void watch_thread(void) { pthread_setspecific(watched, &watched); }

static long on_all_threads(long number, const long *a) {
	int result;
	switch (number) {
	case SYS_setuid: result = setuid(a[0]); break;
	case SYS_setgid: result = setgid(a[0]); break;
	case SYS_setreuid: result = setreuid(a[0], a[1]); break;
	case SYS_setregid: result = setregid(a[0], a[1]); break;
	case SYS_setresuid: result = setresuid(a[0], a[1], a[2]); break;
	case SYS_setresgid: result = setresgid(a[0], a[1], a[2]); break;
	case SYS_setgroups: result = setgroups(a[0], (const gid_t *)a[1]); break;
	default: return -ENOTSUP;
	}
	return result == 0 ? 0 : -errno;
}

static int change_environment(const struct change *change) {
	if (change->key.length == 0) return clearenv();
	char *key = strndup(change->key.data, change->key.length);
	char *value = strndup(change->value.length ? change->value.data : "", change->value.length);
	int result = !key || !value ? -1 : change->removes ? unsetenv(key) : setenv(key, value, 1);
	free(key);
	free(value);
	return result;
}

// The next three are what the code of Go's cgo tool calls for each //export.

void crosscall2(void *code, void *frame, int size, size_t context) {
	(void)size, (void)context;
	rt_c_call_back(code, frame);
}

size_t _cgo_wait_runtime_init_done(void) { return 0; }
void _cgo_release_context(size_t context) { (void)context; }

int main(int count, char **arguments) {
	(void)count;
	static const struct services services = {start_thread, watch_thread, on_all_threads, change_environment};
	// The runtime reads the list that the kernel made, so unsetenv must change another.
	size_t size = 0;
	while (environ != NULL && environ[size] != NULL) size++;
	char **copy = calloc(size + 1, sizeof *copy);
	if (copy == NULL || pthread_key_create(&watched, thread_ends) != 0) abort();
	if (size > 0) memcpy(copy, environ, size * sizeof *copy);
	environ = copy;
	// On the kernel's stack, the count comes just before the arguments.
	rt_c_start(arguments - 1, &services);
	return 0;
}
