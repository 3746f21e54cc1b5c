// The self-test is for FIPS 140 mode, which phiscope refuses.
//
//phiscope:omit cast.go
package gcm
