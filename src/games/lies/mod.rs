//! The number games in which some answers may be false.
