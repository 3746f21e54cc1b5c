// Copies three words from one argument to another.
#define COPY(from, to) \
	LEAQ from, SI; LEAQ to, DI \
	MOVQ $3, CX \
	REP; MOVSQ
