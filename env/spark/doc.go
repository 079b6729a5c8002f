// Package spark models the cluster of the Decima paper (Mao et al., SIGCOMM 2019), whose
// simulator it follows decision by decision. For Spark as it really schedules, see package slots.
//
// Moving an executor to another job takes time, a first task runs slower than later ones, and
// tasks slow down as their job grows wider. At each decision some executors are on offer, and
// an action promises a number of them to a stage: an option's id is that number.
package spark
