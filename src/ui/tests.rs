use super::testing::Window;
