"""The experiments of Meila and Xu, and of Tolliver and Miller."""
