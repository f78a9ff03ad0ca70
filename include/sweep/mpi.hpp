// Pipelines over items that are split among the ranks of an MPI communicator. Link to sweep::mpi.
//
// All of it is in headers, since MPI libraries share no binary interface: one build of sweep serves any of them.
#pragma once

#include "sweep/mpi/count.hpp"
#include "sweep/mpi/device.hpp"
#include "sweep/mpi/items.hpp"
#include "sweep/mpi/recurrence.hpp"
#include "sweep/mpi/reduce.hpp"
#include "sweep/mpi/results.hpp"
#include "sweep/mpi/scan.hpp"
#include "sweep/mpi/sharded.hpp"
#include "sweep/mpi/shift.hpp"
#include "sweep/sweep.hpp"
