// The threads that run an instruction: the whole grid, or one block of it.
//
// Every thread of a team runs the same instruction code, and must reach the same barriers. Two
// rules ensure that:
//  - Outside a lambda, write nothing but locals. Shared scalars are written in `Once`.
//  - Outside a lambda, branch only on operands, on what a collective returns, and on what is
//    written only in `Once`. A counter that items change is first copied in a `Once`.
// `Once` runs while every other thread waits, so what it writes is stable until the next one.
//
// Both back ends give `Team` the same members:
//   kBlockThreads      threads in a block (1 on the CPU)
//   block(), blocks()  this block's place in the team, and their number
//   thread()           this thread's place in its block
//   is_grid()          false for a lone block
//   Block()            the team of this block alone
//   Once(f)            a barrier, in which one thread calls f; writes to captured locals are lost
//   OnceOnBlock(f)     the same, but all the threads of one block call f(their team)
//   IsLastToFinish()   true for one block, which sees all that the team wrote before the call. The
//                      others do not wait. A barrier must come before the next
//   Sync()             a barrier: all writes before it are visible to the team after it
//   SyncBlock()        the same for this block
//   now()              nanoseconds at the team's last barrier, the same for all its threads
//   arena<T>()         kArenaBytes of scratch for this block, which collectives overwrite
//   partials<T>()      a slot for each block of the grid, for collectives
//   grid()             for the grid alone: the words that its blocks share
//   signal(block)      on the GPU alone: a word for each block of the grid, for collectives
//   tuning()
#pragma once

#ifdef __CUDACC__
#include "kernels/team/cuda_team.h"  // IWYU pragma: export
#else
#include "kernels/team/cpu_team.h"  // IWYU pragma: export
#endif
